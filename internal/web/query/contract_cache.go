package query

import (
	"runtime"
	"sync"
)

// contractCache spares each API call a request for its contract. confirmContract detects an outdated copy.
type contractCache struct {
	mu    sync.Mutex
	byKey map[contractKey]*contract
	// size is the contracts' memory. An evicted contract counts until it is garbage collected, as API calls may still use it.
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

func (cc *contractCache) put(key contractKey, c *contract) {
	cc.mu.Lock()
	defer cc.mu.Unlock()
	if cc.size+c.size > contractsShare {
		clear(cc.byKey)
		return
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
