package fix

import (
	"github.com/stateshim/stateshim/internal/fix/node"
	"github.com/stateshim/stateshim/internal/fix/source"
)

// languages has the reader for each runtime.
var languages = map[string]source.Language{
	"nodejs": node.Language{},
}

// everywhere has the readers that run for any runtime.
var everywhere = []source.Language{}
