package notes

import "io/ioutil"

// List returns the notes' names, sorted.
func List(dir string) (names []string, err error) {
	entries, err := ioutil.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}
