package query

import (
	"runtime"
	"sync"
)

// contractCache caches contracts, so that a Query API request need not fetch its contract from the engine first. confirmContract
// detects a cached contract that is out of date.
type contractCache struct {
	mu    sync.Mutex
	byKey map[contractKey]*contract
	// size is the memory used by contracts. An evicted contract is still counted until it is garbage collected, because requests
	// in progress may still be using it.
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

// The put method caches a contract. If the contract does not fit, it empties the cache instead.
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
