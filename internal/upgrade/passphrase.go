package upgrade

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/secrets/passphrase"
	"github.com/tidwall/gjson"

	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// An Asker asks a person for a stack's passphrase, until isRight accepts one.
type Asker func(isRight func(string) bool) (string, error)

// A keyring has the passphrases that a person has given, so that stacks which share one ask once.
type keyring struct {
	ask Asker

	mu     sync.Mutex
	bySalt map[string]string
}

const passphraseVariable = "PULUMI_CONFIG_PASSPHRASE"

// unlock returns the variables that a stack needs besides its environment.
func (k *keyring) unlock(stack pulumicli.Stack, exported []byte) ([]string, error) {
	provider := gjson.GetBytes(exported, "deployment.secrets_providers")
	isGiven := slices.ContainsFunc(stack.Environ(), func(entry string) bool { return strings.HasPrefix(entry, passphraseVariable) })
	if k.ask == nil || isGiven || provider.Get("type").Str != passphrase.Type {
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
		phrase, err := k.ask(isRight)
		if err != nil {
			return nil, err
		}
		i = len(phrases)
		phrases = append(phrases, phrase)
	}
	k.bySalt[salt] = phrases[i]
	return []string{passphraseVariable + "=" + phrases[i]}, nil
}
