package attachments

import "sync"

// turns is a mutex for each key.
type turns[K comparable] struct{ held sync.Map }

// take waits until the key is free, and holds it until release is called.
func (t *turns[K]) take(key K) (release func()) {
	mine := make(chan struct{})
	for {
		other, taken := t.held.LoadOrStore(key, mine)
		if !taken {
			return func() {
				t.held.Delete(key)
				close(mine)
			}
		}
		<-other.(chan struct{})
	}
}
