package artifacts_test

import (
	"fmt"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
)

// The runs that a project has committed can be read without its git directory.
func ExampleStore_Reader() {
	store := artifacts.Store{Copy: "../testdata/compat/1/project/.ralph-flow/runs"}
	ids, err := store.List()
	if err != nil {
		panic(err)
	}
	reader := store.Reader(ids[len(ids)-1]) // The oldest.
	for event, err := range reader.Events() {
		if err != nil {
			panic(err)
		}
		if event.Type == engine.CheckResult {
			fmt.Println(event.Step, event.Outcome)
		}
	}
	fmt.Println(artifacts.StatusOf(reader.State()).Status)
	// Output:
	// greet failed
	// greet passed
	// each passed
	// each passed
	// each passed
	// each passed
	// completed
}
