package fix

import (
	"github.com/stateshim/stateshim/internal/fix/golang"
	"github.com/stateshim/stateshim/internal/fix/node"
	"github.com/stateshim/stateshim/internal/fix/python"
	"github.com/stateshim/stateshim/internal/fix/source"
	"github.com/stateshim/stateshim/internal/fix/words"
	"github.com/stateshim/stateshim/internal/fix/yaml"
)

// languages has the reader for each runtime.
var languages = map[string]source.Language{
	"yaml":   yaml.Program{},
	"dotnet": words.DotNet,
	"go":     golang.Language{},
	"java":   words.Java,
	"python": python.Language{},
	"nodejs": node.Language{},
}

// everywhere has the readers that run for any runtime.
var everywhere = []source.Language{yaml.Settings{}}
