// Package call reads a Pulumi command line, as far as a run needs it.
package call

import (
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	"github.com/spf13/pflag"

	"github.com/stateshim/stateshim/internal/host/stub"
)

// A Call is a Pulumi command.
type Call struct {
	// Dir follows --cwd.
	stub.Call
	Command, Stack string
	// Client is the address of an inline Automation API program, which has no language host.
	Client string
	// Words has the command and its arguments, as in "stack", "import".
	Words []string
	// EventLog is the file, or the tcp:// address, for the engine's events.
	EventLog string
	// Setup has the flags that say what the program is and gets: its config, its policies and its client.
	Setup []string
	// Remote means that the operation runs on another machine.
	Remote bool

	RunProgram, SkipPreview, PreviewOnly, Refresh bool
	// These hold URNs, which may have wildcards.
	Replace, Target, Exclude            []string
	TargetDependents, ExcludeDependents bool
}

var commandAliases = map[string]string{"update": "up", "pre": "preview", "down": "destroy", "dn": "destroy"}

// Parse leaves mistakes for the CLI to report.
func Parse(raw stub.Call) Call {
	c := Call{Call: raw}
	flags := pflag.NewFlagSet("pulumi", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	cwd := flags.StringP("cwd", "C", "", "")
	flags.StringVar(&c.Client, "client", "", "")
	help := flags.BoolP("help", "h", false, "")
	flags.StringVarP(&c.Stack, "stack", "s", "", "")
	flags.BoolVar(&c.RunProgram, "run-program", false, "")
	flags.BoolVarP(&c.SkipPreview, "skip-preview", "f", false, "")
	flags.BoolVar(&c.PreviewOnly, "preview-only", false, "")
	flags.BoolVar(&c.Remote, "remote", false, "")
	refresh := flags.StringP("refresh", "r", "", "")
	flags.Lookup("refresh").NoOptDefVal = "true"
	flags.BoolVar(&c.TargetDependents, "target-dependents", false, "")
	flags.BoolVar(&c.ExcludeDependents, "exclude-dependents", false, "")
	var targetReplace []string
	flags.StringArrayVar(&targetReplace, "target-replace", nil, "")
	flags.StringArrayVar(&c.Replace, "replace", nil, "")
	flags.StringArrayVarP(&c.Target, "target", "t", nil, "")
	flags.StringArrayVarP(&c.Exclude, "exclude", "x", nil, "")
	flags.StringVar(&c.EventLog, "event-log", "", "")
	flags.Bool("config-path", false, "")
	flags.StringArrayP("config", "c", nil, "")
	for _, name := range []string{"config-file", "policy-pack", "policy-pack-config", "exec-kind"} {
		flags.StringArray(name, nil, "")
	}
	// A flag that is not declared takes the next word for its value, unless that starts with a dash.
	flags.StringP("message", "m", "", "")
	for name, letter := range map[string]string{
		"non-interactive": "", "logflow": "", "logtostderr": "", "disable-integrity-checking": "",
		"emoji": "e", "fully-qualify-stack-names": "Q", "yes": "y",
	} {
		flags.BoolP(name, letter, false, "")
	}
	// The CLI reports mistakes in either.
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "PULUMI_OPTION_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		value := c.Getenv(variable)
		if list, isList := flag.Value.(pflag.SliceValue); isList && value != "" {
			_ = list.Replace(strings.Split(value, ","))
		} else if value != "" {
			_ = flag.Value.Set(value)
		}
	})
	_ = flags.Parse(raw.Args)

	if !*help {
		c.Command = flags.Arg(0)
		c.Words = flags.Args()
	}
	c.Setup = given(flags, "client", "exec-kind", "config", "config-path", "config-file", "policy-pack", "policy-pack-config")
	if command, found := commandAliases[c.Command]; found {
		c.Command = command
	}
	if filepath.IsAbs(*cwd) {
		c.Dir = *cwd
	} else {
		c.Dir = filepath.Join(c.Dir, *cwd)
	}
	c.Replace = append(c.Replace, targetReplace...)
	c.Target = append(c.Target, targetReplace...)
	c.Remote = c.Remote && c.IsOperation() || c.Command == "deployment" && flags.Arg(1) == "run"
	c.Refresh, _ = strconv.ParseBool(*refresh) // empty is false
	c.RunProgram = c.RunProgram || cmdutil.IsTruthy(c.Getenv("PULUMI_RUN_PROGRAM"))
	return c
}

// given spells those of some flags that the command line has.
func given(flags *pflag.FlagSet, names ...string) (args []string) {
	for _, name := range names {
		flag := flags.Lookup(name)
		if !flag.Changed {
			continue
		}
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			args = append(args, "--"+name+"="+value)
		}
	}
	return args
}

// Getenv reads the command's environment.
func (c Call) Getenv(name string) string { return Lookup(c.Env, name) }

// Lookup finds a variable's last value. It ignores case, as Windows does.
func Lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if key, value, _ := strings.Cut(entry, "="); strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// IsOperation reports whether the command takes a stack's resources to their providers.
func (c Call) IsOperation() bool {
	return slices.Contains([]string{"up", "preview", "watch", "refresh", "destroy", "import"}, c.Command)
}

// ReachesProviders also matches `pulumi do`, which calls one with no operation.
func (c Call) ReachesProviders() bool { return c.IsOperation() || c.Command == "do" }

// RunsProgram reports whether the command runs the stack's program.
func (c Call) RunsProgram() bool {
	return slices.Contains([]string{"up", "preview", "watch"}, c.Command) || c.IsOperation() && c.RunProgram
}

// ManagesHome reports whether the command's job is to change PULUMI_HOME. It has no use for the shim.
func (c Call) ManagesHome() bool {
	return slices.Contains([]string{"login", "logout", "org", "plugin", "install"}, c.Command)
}
