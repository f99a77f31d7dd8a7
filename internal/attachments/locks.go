package attachments

import "sync"

// keyLocks is a mutex for each key.
type keyLocks[K comparable] struct{ locked sync.Map }

func (l *keyLocks[K]) lock(key K) (unlock func()) {
	mine := make(chan struct{})
	for {
		other, taken := l.locked.LoadOrStore(key, mine)
		if !taken {
			return func() {
				l.locked.Delete(key)
				close(mine)
			}
		}
		<-other.(chan struct{})
	}
}
