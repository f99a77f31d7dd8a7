package query

import (
	"runtime"
	"sync"
)

// contractCache spares a call the round trip for its contract. The call's first round trip checks the version.
type contractCache struct {
	mu    sync.Mutex
	byKey map[contractKey]*contract
	// size counts a contract until it is collected, since calls may go on using one that the cache has dropped.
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

// put empties the cache when it is full. A contract that is in use returns to it with a later call.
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
