package query

import (
	"runtime"
	"sync"
)

// contractCache saves an API call from fetching its contract first. confirmContract detects a cached contract that is outdated.
type contractCache struct {
	mu    sync.Mutex
	byKey map[contractKey]*contract
	// size counts a contract's memory until the contract is garbage collected, since API calls may still use it after eviction.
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
