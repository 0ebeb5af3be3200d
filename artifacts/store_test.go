package artifacts_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/artifacts"
)

// begun is the log of a run r1 whose first attempt has started.
const begun = `{"v":1,"seq":1,"event":"workflow_start","settings":{"budget":{"attempts":9}},"start":{"run":"r1","definition":{"steps":[{"id":"a","do":"x","on_pass":"done","on_fail":"a"}]}}}
{"v":1,"seq":2,"event":"step_start","step":"a","attempt":1}
`

// folderWith returns a new folder that has one run's log.
func folderWith(t *testing.T, run, log string) string {
	t.Helper()
	dir := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(dir, run), 0o700), os.WriteFile(filepath.Join(dir, run, "events.jsonl"), []byte(log), 0o600)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestALogThatCannotBeTrustedNamesItsLine(t *testing.T) {
	for line, want := range map[string]string{
		`<<<<<<< HEAD`: "events.jsonl:3: invalid character",
		`{"v":1,"seq":3,"event":"workflow_end","step":"a","attempt":1}`: "events.jsonl:3: event 3 (workflow_end) does not follow",
		`{"v":1,"seq":9,"event":"workflow_cancelled"}`:                  "events.jsonl:3: event 9 (workflow_cancelled) does not follow",
		`{"v":2,"seq":"3"}`: "newer ralphflow",
	} {
		store := artifacts.Store{Master: folderWith(t, "r1", begun+line+"\n"), Copy: t.TempDir()}
		if _, err := store.State("r1"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestACopyCheckedOutWithCRLFIsReadWhereThereIsNoMaster(t *testing.T) {
	want, err := artifacts.Store{Master: folderWith(t, "r1", begun), Copy: t.TempDir()}.State("r1")
	if err != nil {
		t.Fatal(err)
	}
	clone := artifacts.Store{Master: t.TempDir(), Copy: folderWith(t, "r1", strings.ReplaceAll(begun, "\n", "\r\n"))}
	if state, err := clone.State("r1"); err != nil || !reflect.DeepEqual(state, want) {
		t.Errorf("got %+v, %v", state, err)
	}
}

func TestAPlantedCopyIsNotTakenForTheNewestRun(t *testing.T) {
	store := artifacts.Store{Master: folderWith(t, "r1", begun), Copy: folderWith(t, "r2", begun)}
	if newest, err := store.Newest(); newest != "r1" {
		t.Errorf("got %q, %v", newest, err)
	}
}

func TestAnEmptyMasterIsNotTheWorkingFolder(t *testing.T) {
	store := artifacts.Store{Copy: folderWith(t, "r1", begun)}
	t.Chdir(folderWith(t, "r1", begun+`{"v":1,"seq":3,"event":"workflow_cancelled"}`+"\n"))
	if state, err := store.State("r1"); err != nil || state.Seq != 2 {
		t.Errorf("got event %d, %v; want the copy's last, 2", state.Seq, err)
	}
}

func TestARunThatIsNotThereIsErrNoRun(t *testing.T) {
	store := artifacts.Store{Master: t.TempDir(), Copy: folderWith(t, "empty", "")}
	for _, run := range []string{"empty", "missing"} {
		if _, err := store.State(run); !errors.Is(err, artifacts.ErrNoRun) {
			t.Errorf("%s: got %v", run, err)
		}
	}
}

func TestAnUnfinishedLineIsLeftForLater(t *testing.T) {
	const last = `{"v":1,"seq":3,"event":"workflow_cancelled"}`
	dir := folderWith(t, "r1", "")
	reader := artifacts.Store{Copy: dir}.Reader("r1")
	for _, stage := range []struct{ log, read, events string }{{begun + last, begun, "[1 2]"}, {begun + last + "\n", begun + last + "\n", "[3]"}} {
		if err := os.WriteFile(filepath.Join(dir, "r1", "events.jsonl"), []byte(stage.log), 0o600); err != nil {
			t.Fatal(err)
		}
		var events []int
		for event, err := range reader.Events() {
			if err != nil {
				t.Fatal(err)
			}
			events = append(events, event.Seq)
		}
		if fmt.Sprint(events) != stage.events || reader.Offset() != int64(len(stage.read)) {
			t.Errorf("got %v up to byte %d, want %s up to %d", events, reader.Offset(), stage.events, len(stage.read))
		}
	}
}
