package bridge

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ralphflow/ralphflow/llm"
)

func TestOutageIsRetriedTwiceWithBackoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, s := serve(t, oneKey, status(503, "down"))
		failure := mustFail(t, b, "", llm.Unavailable)
		expectIn(t, failure.Error(), "deepseek: HTTP 503: down")
		s.expectRequests(t, 3)
		first, second := s.times[1].Sub(s.times[0]), s.times[2].Sub(s.times[1])
		if (first-firstBackoff).Abs() > 51*time.Millisecond || second <= first {
			t.Errorf("waited %s and %s", first, second)
		}
	})
}

func TestFailureBeforeTheFirstEventIsRetried(t *testing.T) {
	for name, failure := range map[string]answer{
		"no connection":     func(*http.Request) (*http.Response, error) { return nil, errors.New("refused") },
		"error in a stream": status(200, `data: {"error":{"code":502}}`+"\n\n"),
		"cut after a role":  status(200, `data: {"choices":[{"delta":{"role":"assistant"}}]}`+"\n\n"),
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b, s := serve(t, oneKey, failure, status(200, wholeReply))
				mustAnswer(t, b, greeting(""))
				s.expectRequests(t, 2)
				expectIn(t, s.bodies[1], s.bodies[0])
			})
		})
	}
}

func TestHopelessOrBegunRequestsAreNotRetried(t *testing.T) {
	for kind, failure := range map[llm.ErrorKind]answer{
		llm.InvalidRequest:  status(400, "no"),
		llm.Auth:            status(401, "no"),
		llm.Quota:           status(429, `{"error":{"code":"1113"}}`),
		llm.ContextOverflow: status(500, "Context size has been exceeded."),
		llm.Unavailable:     status(200, textEvent),
	} {
		b, s := serve(t, oneKey, failure)
		mustFail(t, b, "", kind)
		s.expectRequests(t, 1)
	}
}

func TestUnroutableRequestsAreNotSent(t *testing.T) {
	b, s := serve(t, Config{}, status(200, wholeReply))
	mustFail(t, b, "", llm.Auth)
	mustFail(t, b, "kimi/m", llm.Auth)
	mustFail(t, b, "nowhere/m", llm.InvalidRequest)
	s.expectRequests(t, 0)
}

func TestRetryAfterIsWaitedOut(t *testing.T) {
	// A synctest clock starts at midnight on 1 January 2000.
	for _, header := range []string{"7", "Sat, 01 Jan 2000 00:00:07 GMT"} {
		synctest.Test(t, func(t *testing.T) {
			b, s := serve(t, oneKey, status(429, "", "Retry-After", header), status(200, wholeReply))
			mustAnswer(t, b, greeting(""))
			if waited := s.times[1].Sub(s.times[0]); waited != 7*time.Second {
				t.Errorf("%s: waited %s", header, waited)
			}
		})
	}
}

func TestLongRetryAfterIsLeftToTheCaller(t *testing.T) {
	b, s := serve(t, oneKey, status(429, "", "Retry-After", "61"))
	if failure := mustFail(t, b, "", llm.RateLimited); failure.RetryAfter != 61*time.Second || failure.Status != 429 {
		t.Errorf("got %#v", failure)
	}
	s.expectRequests(t, 1)
}

func TestSilenceIsAnOutage(t *testing.T) {
	noHeaders := func(request *http.Request) (*http.Response, error) {
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	for name, silent := range map[string]answer{"before headers": noHeaders, "mid-stream": trickle(0, textEvent)} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b, s := serve(t, oneKey, silent)
				expectIn(t, mustFail(t, b, "", llm.Unavailable).Message, "nothing for 300 s")
				if waited := time.Since(s.times[len(s.times)-1]); waited != 300*time.Second {
					t.Errorf("gave up after %s", waited)
				}
			})
		})
	}
}

func TestKeepAlivesAreNotSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, s := serve(t, oneKey, trickle(299*time.Second, ": ping\n\n", ": ping\n\n", wholeReply))
		mustAnswer(t, b, greeting(""))
		if waited := time.Since(s.times[0]); waited > 599*time.Second {
			t.Errorf("a body left open held the reply until %s", waited)
		}
	})
}

func TestSlowCallerIsNotSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, _ := serve(t, oneKey, trickle(time.Hour, textEvent, textEvent, wholeReply))
		for _, err := range b.Stream(t.Context(), greeting("")) {
			if err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Hour)
		}
	})
}

func TestCancellationGivesTheContextsError(t *testing.T) {
	for name, slow := range map[string]answer{"mid-stream": trickle(0, textEvent), "in backoff": status(429, "", "Retry-After", "30")} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b, s := serve(t, oneKey, slow)
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				_, err := llm.Collect(b.Stream(ctx, greeting("")))
				if waited := time.Since(s.times[0]); !errors.Is(err, context.DeadlineExceeded) || waited != time.Second {
					t.Errorf("got %v after %s", err, waited)
				}
			})
		})
	}
}

func TestLeavingTheLoopAbandonsTheRequest(t *testing.T) {
	b, s := serve(t, oneKey, trickle(0, textEvent))
	for range b.Stream(t.Context(), greeting("")) {
		break
	}
	if s.requests[0].Context().Err() == nil {
		t.Error("the request is still open")
	}
}
