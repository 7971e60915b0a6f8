package pulumicli

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/secrets/passphrase"
	"github.com/tidwall/gjson"
)

// An Asker asks a person for a stack's passphrase, until isRight accepts one.
type Asker func(isRight func(string) bool) (string, error)

// A Keyring has the passphrases that a person has given, so that stacks which share one ask once. Pulumi cannot ask
// for itself, since its output goes to us.
type Keyring struct {
	// Ask is nil where nobody can be asked.
	Ask Asker

	mu     sync.Mutex
	bySalt map[string]string
}

const passphraseVariable = "PULUMI_CONFIG_PASSPHRASE"

// Unlock returns the [Stack.Secrets] for a stack with that export.
func (k *Keyring) Unlock(stack Stack, exported []byte) ([]string, error) {
	provider := gjson.GetBytes(exported, "deployment.secrets_providers")
	isGiven := slices.ContainsFunc(stack.Environ(), func(entry string) bool { return strings.HasPrefix(entry, passphraseVariable) })
	if k.Ask == nil || isGiven || provider.Get("type").Str != passphrase.Type {
		return nil, nil
	}
	salt := provider.Get("state.salt").Str
	isRight := func(phrase string) bool {
		_, err := passphrase.GetPassphraseSecretsManager(phrase, salt)
		return !errors.Is(err, passphrase.ErrIncorrectPassphrase)
	}

	k.mu.Lock()
	defer k.mu.Unlock()
	if phrase, isKnown := k.bySalt[salt]; isKnown {
		return []string{passphraseVariable + "=" + phrase}, nil
	}
	phrases := slices.Collect(maps.Values(k.bySalt))
	i := slices.IndexFunc(phrases, isRight)
	if i < 0 {
		phrase, err := k.Ask(isRight)
		if err != nil {
			return nil, err
		}
		i = len(phrases)
		phrases = append(phrases, phrase)
	}
	if k.bySalt == nil {
		k.bySalt = map[string]string{}
	}
	k.bySalt[salt] = phrases[i]
	return []string{passphraseVariable + "=" + phrases[i]}, nil
}
