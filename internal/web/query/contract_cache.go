package query

import (
	"runtime"
	"sync"
)

// contractCache keeps contracts in memory, so that an API call need not fetch its contract from the engine.
// The confirmContract method detects when a cached contract is outdated.
type contractCache struct {
	mu    sync.Mutex
	byKey map[contractKey]*contract
	// size is the memory that the contracts use. It includes an evicted contract until that is garbage collected,
	// because API calls may still be using the contract.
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
