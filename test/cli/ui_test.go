//go:build unix

package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/test/internal/drivers"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

// page makes the requests of `ralphflow ui`'s page.
type page struct {
	*rig.Project
	origin, token string
}

func openPage(p *rig.Project, env ...string) page {
	shell := *p
	shell.Env = slices.Concat(p.Env, env)
	printed, _ := shell.UI()
	origin, token, _ := strings.Cut(printed, "/#token=")
	return page{p, origin, token}
}

func uiProject(t *testing.T, workflow string) *rig.Project {
	t.Parallel()
	p := rig.NewProject(t, "")
	t.Cleanup(func() { drivers.Stop(p) })
	p.Run("git", "init", "-q")
	p.Write(".ralph-flow/workflows/w.yaml", workflow)
	return p
}

// startRun returns the id of a run that has stopped, or with --detach begun.
func startRun(p *rig.Project, args ...string) string {
	p.Helper()
	out, _ := p.Command("ralphflow", append([]string{"start", "w", "--json"}, args...)...).Output() // A pause is exit 3.
	var status struct{ Run string }
	if err := json.Unmarshal(out, &status); err != nil {
		p.Fatal(err, string(out))
	}
	return status.Run
}

// send takes headers as alternating names and values.
func (p page) send(method, path, body string, headers ...string) *http.Response {
	p.Helper()
	request, err := http.NewRequestWithContext(p.Context(), method, p.origin+path, strings.NewReader(body))
	if err != nil {
		p.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+p.token)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		p.Fatal(err)
	}
	return response
}

// expect checks a request, written "METHOD PATH BODY", for a status and some words.
func (p page) expect(request string, status int, words string, headers ...string) string {
	p.Helper()
	parts := append(strings.SplitN(request, " ", 3), "")
	response := p.send(parts[0], parts[1], parts[2], headers...)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status || !strings.Contains(string(body), words) {
		p.Errorf("%.200s %v: got %d %.300s (%v), want %d and %q", request, headers, response.StatusCode, body, err, status, words)
	}
	return string(body)
}

type pageUpdate struct {
	ID  string
	Run struct {
		Status, Origin, Tree string
		Stop                 struct{ Place json.RawMessage }
	}
	Timeline struct {
		Entries []struct{ Seq, Attempt int }
		Earlier *int
	}
	Runs []struct{ Run, Status string }
	More bool
}

// follow returns a function that waits for a stream's next event.
func (p page) follow(path string, headers ...string) func() pageUpdate {
	response := p.send(http.MethodGet, path, "", headers...)
	p.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewReader(response.Body)
	return func() (update pageUpdate) {
		p.Helper()
		id, _ := lines.ReadString('\n')
		data, _ := lines.ReadString('\n')
		_, _ = lines.ReadString('\n')
		if err := json.Unmarshal([]byte(strings.TrimPrefix(data, "data: ")), &update); err != nil {
			p.Fatal(err, id, data)
		}
		update.ID = strings.TrimSpace(strings.TrimPrefix(id, "id:"))
		return update
	}
}

func (p page) await(run, status string) pageUpdate {
	for next := p.follow("/api/runs/" + run); ; {
		if update := next(); update.Run.Status == status {
			return update
		}
	}
}

func approval(run string, shown pageUpdate) string {
	return fmt.Sprintf(`POST /api/runs/%s/continue {"place": %s}`, run, shown.Run.Stop.Place)
}

const twoGates = "manual_step: [a, b]\nsteps: [{id: a, run: 'true'}, {id: b, run: 'true'}]"

func TestUIAnswersOnlyItsOwnPage(t *testing.T) {
	p := openPage(uiProject(t, twoGates))
	for _, request := range []string{"GET /api/project", "GET /api/runs", "GET /api/usage", "GET /api/memory", "GET /api/runs/x/patch", `POST /api/runs {"workflow":"w"}`, "POST /ticket"} {
		p.expect(request, 401, "Open the URL", "Authorization", "")
		p.expect(request, 401, "Open the URL", "Authorization", "Bearer "+p.token[1:], "Cookie", "token="+p.token)
		p.expect(request, 403, "foreign Origin", "Origin", "http://127.0.0.1:1")
		p.expect(request, 403, "foreign Origin", "Sec-Fetch-Site", "same-site")
		p.expect(request, 403, "another Host", "Host", "rebound.invalid")
	}
	p.expect("GET /api/project?token="+p.token, 401, "token", "Authorization", "")
	p.expect("GET /api/project", 200, "root", "Origin", p.origin)
	p.expect("GET /", 200, "<main", "Authorization", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate")
	response := p.send(http.MethodGet, "/", "")
	defer response.Body.Close()
	if policy := response.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the content policy is %q", policy)
	}
	address, _ := url.Parse(p.origin)
	if out, err := p.Command("ralphflow", "ui", "--no-open", "--port", address.Port()).CombinedOutput(); err == nil || !strings.Contains(string(out), "is in use") {
		t.Errorf("a second server on the port: %v %s", err, out)
	}
}

func TestUIApprovesOnlyTheGateThatThePageShowed(t *testing.T) {
	p := openPage(uiProject(t, twoGates))
	run := startRun(p.Project)
	first := p.await(run, "paused")
	p.expect("POST /api/runs/"+run+"/continue {}", 409, "moved on")
	p.expect(strings.Replace(approval(run, first), "{", `{"reject": " ", `, 1), 400, "what should change")
	p.expect(approval(run, first), 200, run)
	second := p.await(run, "paused")
	p.expect(approval(run, first), 409, "moved on")

	caughtUp := p.follow("/api/runs/"+run, "Last-Event-ID", first.ID)()
	if entries := caughtUp.Timeline.Entries; caughtUp.Timeline.Earlier != nil || len(entries) != 3 || entries[2].Attempt != 2 {
		t.Errorf("after event %s, want the first attempt, its approval and the second: %+v", first.ID, caughtUp.Timeline)
	}
	if entries := p.follow("/api/runs/"+run, "Last-Event-ID", second.ID)().Timeline.Entries; len(entries) > 0 {
		t.Errorf("nothing is new, and yet: %+v", entries)
	}

	// A server that an agent has started decides no more than that agent's shell could.
	openPage(p.Project, "RALPHFLOW_RUN="+run).expect(approval(run, second), 400, "only a person")
	openPage(p.Project, "RALPHFLOW_RUN="+run).expect("POST /api/runs/"+run+`/commands/steer {"text":"x"}`, 400, "only a person")
	openPage(p.Project, "CLAUDECODE=1").expect(approval(run, second), 400, "only the user")
	p.expect(approval(run, second), 200, run)
	p.await(run, "completed")
}

func TestUIRaisesALimitOnlyWhenAsked(t *testing.T) {
	p := openPage(uiProject(t, "steps: [{id: a, run: 'true'}, {id: b, run: 'true'}]"))
	run := startRun(p.Project, "--max-attempts", "1")
	p.expect(strings.Replace(approval(run, p.await(run, "paused")), "{", `{"raise": true, `, 1), 200, run)
	p.await(run, "completed")
}

func TestUIShowsARunInAWorktree(t *testing.T) {
	p := openPage(uiProject(t, `steps: [{id: a, run: 'echo made > new.txt; echo plan > $RALPHFLOW_ARTIFACTS/plan.txt'}]`))
	p.Run("sh", "-ec", "git add -A; git commit -qm first")
	var started struct{ Run string }
	if err := json.Unmarshal([]byte(p.expect(`POST /api/runs {"workflow": "w", "worktree": true}`, 200, "run")), &started); err != nil {
		t.Fatal(err)
	}
	shown, at := p.await(started.Run, "completed").Run, "GET /api/runs/"+started.Run
	p.expect(at+"/patch?path=new.txt&from="+shown.Origin+"&to="+shown.Tree, 200, "made")
	p.expect(at+"/artifact?path=plan.txt", 200, "plan")
}

func TestUIListsWaitingRunsFirstAndNoticesADeath(t *testing.T) {
	p := openPage(uiProject(t, `steps: [{id: a, run: 'test "$RALPHFLOW_TASK" = quick || sleep 60'}]`))
	driver := p.Command("ralphflow", "start", "w", "slow")
	if err := driver.Start(); err != nil {
		t.Fatal(err)
	}
	list := p.follow("/api/runs")
	var runs pageUpdate
	for len(runs.Runs) == 0 || runs.Runs[0].Status != "running" {
		runs = list()
	}
	dead := runs.Runs[0].Run
	next := p.follow("/api/runs/" + dead)
	_ = driver.Process.Kill()
	_ = driver.Wait()
	for status := ""; status != "interrupted"; {
		status = next().Run.Status
	}
	startRun(p.Project, "quick")
	startRun(p.Project, "quick")
	p.Write(".ralph-flow/runs/0-damaged/events.jsonl", "nonsense\n")
	if got := p.follow("/api/runs?limit=1")(); len(got.Runs) != 2 || got.Runs[0].Run != dead || got.Runs[0].Status != "interrupted" || !got.More {
		t.Errorf("want the interrupted run, one that is finished, and more: %+v", got)
	}
	if got := p.follow("/api/runs?words=DAMAGED")(); len(got.Runs) != 1 || got.Runs[0].Status != "unreadable" {
		t.Errorf("want the damaged run alone: %+v", got)
	}
	p.expect("GET /api/runs/0-damaged", 500, "The log is damaged")
}

func TestUIShowsFilesWithOddNames(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse a name that is not UTF-8")
	}
	p := openPage(uiProject(t, `steps: [{id: a, run: 'name=$(printf "a\342\200\256\377"); echo content | tee "$name" "$RALPHFLOW_ARTIFACTS/$name"'}]`))
	run := startRun(p.Project)
	shown := p.await(run, "completed").Run
	query := "?from=" + shown.Origin + "&to=" + shown.Tree + "&path=a%E2%80%AE%FF"
	for list, file := range map[string]string{"/changes": "/patch", "/artifacts": "/artifact"} {
		p.expect("GET /api/runs/"+run+list+query, 200, `"path":"a‹U+202E›`+"\uFFFD"+`","query":"a%E2%80%AE%FF"`)
		p.expect("GET /api/runs/"+run+file+query, 200, "content")
	}
}

func TestUIReadsAClustersLogOnlyWhenItChanges(t *testing.T) {
	p := openPage(uiProject(t, twoGates))
	log := filepath.Join(".git/ralphflow/runs", startRun(p.Project), "events.jsonl")
	events, _ := os.ReadFile(filepath.Join(p.Dir, log))
	first, _, _ := strings.Cut(string(events), "\n")
	first = strings.Replace(first, `"start":{`, `"start":{"cluster":true,`, 1)
	// The second has the size and time of the first, and would be unreadable if it were read.
	for _, text := range []string{first, strings.Repeat("x", len(first))} {
		p.Write(log, text+"\n")
		if err := os.Chtimes(filepath.Join(p.Dir, log), time.Unix(1, 0), time.Unix(1, 0)); err != nil {
			t.Fatal(err)
		}
		response := p.send(http.MethodGet, "/api/runs", "")
		lines := bufio.NewReader(response.Body)
		_, _ = lines.ReadString('\n')
		listed, _ := lines.ReadString('\n')
		_ = response.Body.Close()
		if !strings.Contains(listed, `"status":"running"`) || !strings.Contains(listed, `"cluster":true`) {
			t.Errorf("with the log %.20q: %s", text, listed)
		}
	}
}

func TestUIPagesALongTimeline(t *testing.T) {
	p := openPage(uiProject(t, twoGates))
	run := startRun(p.Project)
	for i := range 31 {
		p.expect(fmt.Sprintf(`POST /api/runs/%s/commands/steer {"text": "note %d"}`, run, i), 200, run)
	}
	last := p.follow("/api/runs/"+run, "Last-Event-ID", "1")().Timeline
	if len(last.Entries) != 30 || last.Earlier == nil || *last.Earlier != 2 {
		t.Fatalf("one who is far behind should get the last page: %+v", last)
	}
	if earlier := p.expect(fmt.Sprint("GET /api/runs/", run, "/timeline?before=", last.Entries[0].Seq), 200, `"note 0"`); strings.Contains(earlier, "note 1") {
		t.Errorf("the pages overlap: %s", earlier)
	}
}

func TestUIReachesNothingOutsideTheProject(t *testing.T) {
	// The project is a folder of a repository, whose other files are in its checkpoints.
	repo := uiProject(t, twoGates)
	repo.Write("app/.ralph-flow/workflows/w.yaml", `steps: [{id: a, run: 'echo outer-secret > ../outer.txt; echo inner > "in [1].txt"; cd $RALPHFLOW_ARTIFACTS; echo plan > plan.txt; ln -s ../../../../outer.txt link.txt; ln -s ../../../.. folder'}]`)
	app := *repo
	app.Dir = filepath.Join(repo.Dir, "app")
	p := openPage(&app)
	run := startRun(&app)
	shown, at := p.await(run, "completed").Run, "GET /api/runs/"+run
	if err := syscall.Mkfifo(filepath.Join(app.Dir, ".ralph-flow/artifacts", run, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, tree := range []string{"", shown.Tree} {
		if list := p.expect(at+"/artifacts?tree="+tree, 200, "plan.txt"); strings.Count(list, `"path"`) != 1 {
			t.Errorf("want the one regular file: %s", list)
		}
		p.expect(at+"/artifact?path=plan.txt&tree="+tree, 200, "plan")
		for _, path := range []string{"link.txt", "folder/outer.txt", "../../../../outer.txt", filepath.Join(repo.Dir, "outer.txt"), "pipe"} {
			p.expect(at+"/artifact?tree="+tree+"&path="+url.QueryEscape(path), 404, "no artifact")
		}
	}
	between := "?from=" + shown.Origin + "&to=" + shown.Tree
	if list := p.expect(at+"/changes"+between, 200, "in [1].txt"); strings.Contains(list, "outer") {
		t.Errorf("lists a file outside: %s", list)
	}
	p.expect(at+"/patch"+between+"&path="+url.QueryEscape("in [1].txt"), 200, "inner")
	p.expect(at+"/patch"+between+"&path=../outer.txt", 400, "no file of the project")
	p.expect(at+"/patch"+between+"&path=:/outer.txt", 200, `"lines":[]`)
	p.expect(at+"/changes?from=HEAD&to="+shown.Tree, 404, "no checkpoint of this run")
	p.expect("GET /api/runs/..%2Fruns%2F"+run, 404, "no such run")
	p.expect(`POST /api/runs {"workflow": "../.ralph-flow/workflows/w.yaml"}`, 404, "no workflow is called")
	p.expect(`POST /api/runs {"workflow": "w", "task": "`+strings.Repeat("x", 4<<20)+`"}`, 413, "over 4 MB")

	folder := filepath.Join(app.Dir, ".ralph-flow/artifacts", run)
	if err := os.RemoveAll(folder); err != nil || os.Symlink(repo.Dir, folder) != nil {
		t.Fatal("cannot replace the folder", err)
	}
	p.expect(at+"/artifacts", 200, `"files":[]`)
}
