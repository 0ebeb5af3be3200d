package desk

import (
	"testing"
	"testing/synctest"
	"time"
)

// A host that has the hook twice runs both for one Stop. Were the second to get
// its turn, it would answer the next prompt with the reply to the last.
func TestASecondHookDoesNotQueueBehindTheFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := Desk(t.TempDir())
		first, err := d.Wait()
		if err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(time.Millisecond, func() { _ = first.Close() })
		if _, err := d.Wait(); err == nil {
			t.Error("both hooks may answer")
		}
		time.Sleep(time.Second)
	})
}
