package host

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

// A call is a Pulumi command, read as far as a run needs it.
type call struct {
	// Dir follows --cwd.
	stub.Call
	command, stack string
	// inline is set for an Automation API program that has no language host.
	inline, runProgram, skipPreview bool
	// remote means that the operation runs on another machine.
	previewOnly, remote bool
	// These hold URNs, which may have wildcards.
	replace, target, exclude []string

	refresh, targetDependents, excludeDependents bool
}

var commandAliases = map[string]string{"update": "up", "pre": "preview", "down": "destroy", "dn": "destroy"}

func parseCall(raw stub.Call) call {
	c := call{Call: raw}
	flags := pflag.NewFlagSet("pulumi", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	cwd := flags.StringP("cwd", "C", "", "")
	client := flags.String("client", "", "")
	help := flags.BoolP("help", "h", false, "")
	flags.StringVarP(&c.stack, "stack", "s", "", "")
	flags.BoolVar(&c.runProgram, "run-program", false, "")
	flags.BoolVarP(&c.skipPreview, "skip-preview", "f", false, "")
	flags.BoolVar(&c.previewOnly, "preview-only", false, "")
	flags.BoolVar(&c.remote, "remote", false, "")
	refresh := flags.StringP("refresh", "r", "", "")
	flags.Lookup("refresh").NoOptDefVal = "true"
	flags.BoolVar(&c.targetDependents, "target-dependents", false, "")
	flags.BoolVar(&c.excludeDependents, "exclude-dependents", false, "")
	var targetReplace []string
	flags.StringArrayVar(&targetReplace, "target-replace", nil, "")
	flags.StringArrayVar(&c.replace, "replace", nil, "")
	flags.StringArrayVarP(&c.target, "target", "t", nil, "")
	flags.StringArrayVarP(&c.exclude, "exclude", "x", nil, "")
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
		value := c.getenv(variable)
		if list, isList := flag.Value.(pflag.SliceValue); isList && value != "" {
			_ = list.Replace(strings.Split(value, ","))
		} else if value != "" {
			_ = flag.Value.Set(value)
		}
	})
	_ = flags.Parse(raw.Args)

	if !*help {
		c.command = flags.Arg(0)
	}
	if command, found := commandAliases[c.command]; found {
		c.command = command
	}
	if filepath.IsAbs(*cwd) {
		c.Dir = *cwd
	} else {
		c.Dir = filepath.Join(c.Dir, *cwd)
	}
	c.replace, c.target = append(c.replace, targetReplace...), append(c.target, targetReplace...)
	c.remote = c.remote && c.isOperation() || c.command == "deployment" && flags.Arg(1) == "run"
	c.inline = *client != ""
	c.refresh, _ = strconv.ParseBool(*refresh) // empty is false
	c.runProgram = c.runProgram || cmdutil.IsTruthy(c.getenv("PULUMI_RUN_PROGRAM"))
	return c
}

func (c call) getenv(name string) string { return lookup(c.Env, name) }

// lookup finds a variable's last value. It ignores case, as Windows does.
func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if key, value, _ := strings.Cut(entry, "="); strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// isOperation reports whether the command takes a stack's resources to their providers.
func (c call) isOperation() bool {
	return slices.Contains([]string{"up", "preview", "watch", "refresh", "destroy", "import"}, c.command)
}

func (c call) runsProgram() bool {
	return slices.Contains([]string{"up", "preview", "watch"}, c.command) || c.isOperation() && c.runProgram
}

// managesHome reports whether the command's job is to change PULUMI_HOME. It has no use for the shim.
func (c call) managesHome() bool {
	return slices.Contains([]string{"login", "logout", "org", "plugin", "install"}, c.command)
}
