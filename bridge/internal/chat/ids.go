package chat

import (
	"cmp"
	"strconv"
	"strings"
)

const maxCallID = 64

// callIDs is the ids in use in one conversation.
type callIDs map[string]bool

// claim returns id if it is free and every provider would accept it, and else
// one like it. The choice depends only on earlier claims.
func (used callIDs) claim(id string) string {
	legal := strings.Map(legalInID, id)
	if id == "" || id != legal || len(id) > maxCallID || used[id] {
		stem := cmp.Or(legal[:min(len(legal), maxCallID/2)], "call") + "_"
		for n := len(used) + 1; ; n++ {
			if id = stem + strconv.Itoa(n); !used[id] {
				break
			}
		}
	}
	used[id] = true
	return id
}

func legalInID(r rune) rune {
	if r == '-' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' {
		return r
	}
	return '_'
}
