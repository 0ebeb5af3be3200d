package checkpoint

import (
	"context"
	"sync"
	"time"
)

// slowTime is how long a remote may take before somebody is told.
const slowTime = 10 * time.Second

// SlowRemote is told what is being waited for, and returns what to call when the wait is over.
type SlowRemote func(wait string) (over func())

type slowRemoteKey struct{}

// OnSlowRemote returns a context under which tell hears of each wait for a remote that takes long.
func OnSlowRemote(ctx context.Context, tell SlowRemote) context.Context {
	return context.WithValue(ctx, slowRemoteKey{}, tell)
}

// TellIfSlow begins a wait. Nothing is told of it once end has returned.
func TellIfSlow(ctx context.Context, wait string) (end func()) {
	tell, set := ctx.Value(slowRemoteKey{}).(SlowRemote)
	if !set {
		return func() {}
	}
	ended := make(chan struct{})
	var telling sync.WaitGroup
	telling.Go(func() {
		select {
		case <-ended:
		case <-time.After(slowTime):
			defer tell(wait)()
			<-ended
		}
	})
	return func() {
		close(ended)
		telling.Wait()
	}
}
