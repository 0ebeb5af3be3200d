package agent

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

const (
	// longestCycle is in calls.
	longestCycle = 4
	warnRounds   = 3
	stopRounds   = 6

	cycleWarning = "You are going in circles: the same calls have given the same results %d times in a row. " +
		"Do something different, or say what blocks you; at %d times you will be stopped. To wait for something, loop inside one command."
)

// fingerprint stands for a call and its result.
type fingerprint [sha256.Size]byte

// cycles watches an exchange's calls for repetition.
type cycles struct {
	// recent has the latest call first.
	recent [longestCycle]fingerprint
	// echoes[i] counts the latest calls that each equal the one i+1 before it.
	echoes [longestCycle]int
	// warnedIn is the turn that was first warned of the present cycle, or 0.
	warnedIn int
}

// watch takes in a call of the given turn, and returns its result as the model is to see it.
func (c *cycles) watch(call llm.Item, result string, turn int) (shown string, looping bool) {
	// Repeating an interrupted call is no fault of the model's.
	if result == outcomeUnknown {
		*c = cycles{}
		return result, false
	}
	rounds := c.add(fingerprintOf(call, result))
	if rounds < warnRounds {
		c.warnedIn = 0
		return result, false
	}
	if c.warnedIn == 0 {
		c.warnedIn = turn
	}
	// Calls of the turn that was warned were made before the model could know.
	return withNote(result, cycleWarning, rounds, stopRounds), rounds >= stopRounds && turn > c.warnedIn
}

// add returns the most whole rounds that any cycle has made up to this call.
func (c *cycles) add(latest fingerprint) (rounds int) {
	for i, earlier := range c.recent {
		c.echoes[i]++
		if earlier != latest {
			c.echoes[i] = 0
		}
		rounds = max(rounds, 1+c.echoes[i]/(i+1))
	}
	copy(c.recent[1:], c.recent[:])
	c.recent[0] = latest
	return rounds
}

// fingerprintOf ignores the spacing and the order of the arguments.
func fingerprintOf(call llm.Item, result string) fingerprint {
	var arguments any
	decoder := json.NewDecoder(strings.NewReader(call.Arguments))
	decoder.UseNumber()
	if decoder.Decode(&arguments) != nil {
		arguments = call.Arguments
	}
	canonical, _ := json.Marshal(arguments)
	return sha256.Sum256(fmt.Appendf(nil, "%q %s %s", call.Name, canonical, result))
}
