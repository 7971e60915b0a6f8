package upgrade

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/migrate"
)

// A snapshot is a stack as it was read.
type snapshot struct {
	stack    pulumicli.Stack
	original []byte
	state    *export.Export
	stored   []observed.Entry
}

// read exports a stack. An empty name is the selected stack, which from then on has its name.
func read(ctx context.Context, o *Options, keys *pulumicli.Keyring, name string) (s snapshot, err error) {
	var said bytes.Buffer
	s.stack = o.Project
	s.stack.Name = name
	s.stack.Stderr = &said
	if err = s.export(ctx, keys); err == nil && len(s.stored) > 0 {
		if name == "" || s.stack.Launch != nil { // a program's workspace may be gone when the backup is needed
			s.stack.Name, err = s.stack.Selected(ctx)
		}
		if err == nil {
			err = checkSettings(ctx, s.stack, o.Listed)
		}
	}
	s.stack.Stderr = nil
	if err != nil && said.Len() > 0 {
		err = fmt.Errorf("%w: %s", err, &said)
	}
	return s, err
}

func (s *snapshot) export(ctx context.Context, keys *pulumicli.Keyring) (err error) {
	if s.original, err = s.stack.Export(ctx); err != nil {
		return err
	}
	if s.state, err = export.Parse("the stack's export", s.original); err != nil {
		return err
	}
	if len(s.state.Pending) > 0 {
		return errors.New("the stack has pending operations; wait for the running update, or settle them with `pulumi refresh`")
	}
	if s.stack.Secrets, err = keys.Unlock(s.stack, s.original); err != nil {
		return err
	}
	if s.stored, err = entriesOf(s.state); err != nil || !slices.ContainsFunc(s.stored, hasSecrets) {
		return err
	}
	text, err := s.stack.ExportDecrypted(ctx)
	if err != nil {
		return err
	}
	decrypted, err := export.Parse("the stack's export", text)
	if err == nil {
		s.stored, err = entriesOf(decrypted)
	}
	return err
}

func hasSecrets(e observed.Entry) bool {
	return e.Values.Inputs.ContainsSecrets() || e.Values.Outputs.ContainsSecrets()
}

// entriesOf decodes the values of providers and components. Those of other resources come through their providers.
func entriesOf(state *export.Export) (entries []observed.Entry, err error) {
	for _, r := range state.Resources {
		var entry observed.Entry
		if entry.ResourceV3, err = r.Header(); err != nil {
			return nil, err
		}
		if !entry.Custom || providers.IsProviderType(entry.Type) {
			fields, err := r.Fields()
			if err != nil {
				return nil, err
			}
			inputs, _ := fields["inputs"].V.(resource.PropertyMap)
			outputs, _ := fields["outputs"].V.(resource.PropertyMap)
			entry.Values = migrate.State{ID: entry.ID, Inputs: inputs, Outputs: outputs}
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// checkSettings fails for a stack whose config is not in this checkout, since Pulumi would then run the program on its
// defaults. A stack may do without a settings file if it gets the config of its last update anyway.
func checkSettings(ctx context.Context, stack pulumicli.Stack, isListed bool) error {
	settings, _ := stack.Settings() // the preview says what is wrong with the project
	if settings.HasConfig || call.Lookup(stack.Environ(), pulumicli.ConfigFileVariable) != "" {
		return nil
	}
	updates, err := stack.History(ctx)
	if err != nil {
		return err
	}
	last := slices.IndexFunc(updates, func(u pulumicli.Update) bool { return u.Kind == apitype.UpdateUpdate })
	switch {
	case last < 0 && isListed && !settings.HasFile:
		return errors.New("it has no settings file here, and no history that would show its config; name it with --stack")
	case last < 0 || len(updates[last].Config) == 0:
		return nil
	}
	config, err := stack.Config(ctx)
	// The project's own values change with the program. With no file, one may also be a default in a value's place.
	missing := slices.DeleteFunc(updates[last].Config.NotIn(config), func(key string) bool {
		return slices.Contains(settings.ProjectKeys, key) && (settings.HasFile || !isListed)
	})
	if err == nil && len(missing) > 0 {
		return fmt.Errorf("it has no settings here, and its last update had the config %s. Add its settings file, or run "+
			"`pulumi config refresh`. If it is meant to have none, write `config: {}` there", strings.Join(missing, ", "))
	}
	return err
}
