package pulumicli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

// An Update is an entry in a stack's history.
type Update struct {
	Kind               apitype.UpdateKind
	StartTime, EndTime string
	// Version is 0 on a self-managed backend.
	Version int
	Config  Config
}

// A Config is a stack's config. A secret has no value.
type Config map[string]struct{ Value string }

// historyPage is more updates than can end during one import.
const historyPage = "--page-size=10"

// History returns the latest updates, the newest first.
func (s Stack) History(ctx context.Context) (updates []Update, err error) {
	text, err := s.command(ctx, "stack", "history", "--json", historyPage).Output()
	if err == nil {
		err = json.Unmarshal(text, &updates)
	}
	if err != nil {
		return nil, failed("stack history", err)
	}
	return updates, nil
}

// Config returns what Pulumi would give the program.
func (s Stack) Config(ctx context.Context) (config Config, err error) {
	text, err := s.command(ctx, "config", "--json").Output()
	if err == nil {
		err = json.Unmarshal(text, &config)
	}
	if err != nil {
		return nil, failed("config", err)
	}
	return config, nil
}

// NotIn lists the keys that another config lacks, or has another value for.
func (c Config) NotIn(other Config) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(key string) bool {
		v, has := other[key]
		return has && v == c[key]
	})
}

// overwritten lists the updates that an earlier history lacks, and that may have come before the caller's import. A
// self-managed backend has no entry for that import, so there it lists them all.
func overwritten(earlier, now []Update) (others []Update) {
	type identity struct {
		kind       apitype.UpdateKind
		start, end string
		version    int
	}
	known := map[identity]int{}
	for _, u := range earlier {
		known[identity{u.Kind, u.StartTime, u.EndTime, u.Version}]++
	}
	sawOwn := false
	for _, u := range now {
		switch id := (identity{u.Kind, u.StartTime, u.EndTime, u.Version}); {
		case known[id] > 0:
			known[id]--
		case u.Kind == apitype.StackImportUpdate && !sawOwn:
			sawOwn, others = true, nil // those so far are later
		default:
			others = append(others, u)
		}
	}
	return others
}

// An OverwroteError means that another update ended between the last export and the end of the import.
type OverwroteError struct {
	Update
	stack string
}

func (e OverwroteError) Error() string {
	place := "the backend, as the .checkpoint.json of that time under .pulumi/history"
	if e.Version > 0 {
		place = fmt.Sprintf("`pulumi stack export --stack=%s --version=%d`", e.stack, e.Version)
	}
	return fmt.Sprintf("another %s ended at %s, during the import, which may have overwritten it. "+
		"Its state is in %s. Import that before anything else, and run this command again", e.Kind, e.EndTime, place)
}
