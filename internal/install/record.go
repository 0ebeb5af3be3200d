package install

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

// record lists what was added that could as well be the user's: settings,
// files that hold settings, and folders. Only those are ever taken out again.
type record struct {
	V int `json:"v"`
	// Added is sorted, and has FILE, FILE#/KEY/KEY and FOLDER/.
	Added []string `json:"added"`
	// Blank has the white space that was in an empty file, object or list.
	Blank map[string]string `json:"blank,omitempty"`
}

func (h host) recordFile() string { return path.Join(h.folder, "ralphflow.json") }

func (j *job) readRecord() (*file, error) {
	f, err := j.open(j.host.recordFile())
	if err != nil {
		return nil, err
	}
	j.record = &record{V: 1, Blank: map[string]string{}}
	if !f.exists {
		return f, nil
	}
	j.record.V = 0
	if err := json.Unmarshal([]byte(f.text), j.record); err != nil || j.record.V != 1 || j.record.Blank == nil {
		return nil, fmt.Errorf("%s should list what ralphflow init added, and cannot be read as that. Restore it from git, or move it away", f.name)
	}
	slices.Sort(j.record.Added)
	return f, nil
}

func (r *record) add(id string) {
	if i, found := slices.BinarySearch(r.Added, id); !found {
		r.Added = slices.Insert(r.Added, i, id)
	}
}

func (r *record) has(id string) bool { return slices.Contains(r.Added, id) }

func (r *record) drop(id string) {
	r.Added = slices.DeleteFunc(r.Added, func(other string) bool { return other == id })
}

func (r *record) String() string {
	text, _ := json.MarshalIndent(r, "", "  ") // It holds only strings and a number.
	return string(text) + "\n"
}

// blank returns what Blank has, unless the file was edited to hold more than white space.
func (r *record) blank(id string) string {
	if strings.Trim(r.Blank[id], " \t\r\n") != "" {
		return ""
	}
	return r.Blank[id]
}
