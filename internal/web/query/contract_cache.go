package query

import (
	"runtime"
	"sync"
)

// contractCache saves a request to the engine for each call. confirmContract detects an outdated entry.
type contractCache struct {
	mu    sync.Mutex
	byKey map[contractKey]*contract
	// size includes a contract until it is garbage collected, since calls may still use an evicted contract.
	size int
}

type contractKey struct {
	store    int64
	contract string
}

func (cc *contractCache) get(key contractKey) *contract {
	cc.mu.Lock()
	defer cc.mu.Unlock()
	return cc.byKey[key]
}

// put caches a contract, or empties the cache if it is full.
func (cc *contractCache) put(key contractKey, c *contract) {
	cc.mu.Lock()
	defer cc.mu.Unlock()
	if cc.size+c.size > contractsShare {
		cc.byKey = nil
		return
	}
	if cc.byKey == nil {
		cc.byKey = map[contractKey]*contract{}
	}
	cc.byKey[key] = c
	cc.size += c.size
	runtime.AddCleanup(c, cc.forget, c.size)
}

func (cc *contractCache) forget(size int) {
	cc.mu.Lock()
	defer cc.mu.Unlock()
	cc.size -= size
}
