// Record prints what `stateshim upgrade` sees of the selected stack, for the tests that need no engine.
package main

import (
	"context"
	"log"
	"os"

	"github.com/stateshim/stateshim/internal/upgrade"
	"github.com/stateshim/stateshim/internal/upgrade/observed/recording"
)

func main() {
	original, seen, err := upgrade.Observe(context.Background(), upgrade.Options{})
	if err != nil {
		log.Fatal(err)
	}
	seen.Preview.Diagnostics = nil // they have paths of this machine
	text, err := recording.Marshal(recording.Recording{Export: original, Seen: seen})
	if err == nil {
		_, err = os.Stdout.Write(append(text, '\n'))
	}
	if err != nil {
		log.Fatal(err)
	}
}
