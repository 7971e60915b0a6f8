package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// AddConventions gives every command the flags that Pulumi's have.
func AddConventions(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringP("cwd", "C", "", "run as if started in this `FOLDER`")
	flags.String("color", "auto", "`WHEN` to use colour: always, never, raw or auto")
	flags.Bool("non-interactive", false, "ask no question")
	cobra.CheckErr(errors.Join(
		root.MarkPersistentFlagDirname("cwd"),
		root.RegisterFlagCompletionFunc("color", cobra.FixedCompletions(colorModes, cobra.ShellCompDirectiveNoFileComp)),
	))
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if mode := flagOf(cmd, "color"); !slices.Contains(colorModes, mode) {
			return fmt.Errorf("--color is %q; give one of %s", mode, strings.Join(colorModes, ", "))
		}
		if info, err := os.Stat(cmp.Or(flagOf(cmd, "cwd"), ".")); err != nil || !info.IsDir() {
			return fmt.Errorf("--cwd %s is no folder", flagOf(cmd, "cwd"))
		}
		cmd.Flags().Visit(func(flag *pflag.Flag) { placeFiles(cmd, flag) })
		return nil
	}
}

var colorModes = []string{"auto", "always", "never", "raw"}

func flagOf(cmd *cobra.Command, name string) string {
	if flag := cmd.Flag(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}

// placeFiles makes each flag that names a file or a folder relative to --cwd.
func placeFiles(cmd *cobra.Command, flag *pflag.Flag) {
	_, isFile := flag.Annotations[cobra.BashCompFilenameExt]
	_, isFolder := flag.Annotations[cobra.BashCompSubdirsInDir]
	if !isFile && !isFolder || flag.Name == "cwd" {
		return
	}
	inner := flag.Value
	if guarded, isGuarded := inner.(once); isGuarded {
		inner = guarded.Value
	}
	// These are all strings, which take any value.
	if list, isList := inner.(pflag.SliceValue); isList {
		paths := list.GetSlice()
		for i, path := range paths {
			paths[i] = Path(cmd, path)
		}
		_ = list.Replace(paths)
	} else {
		_ = inner.Set(Path(cmd, inner.String()))
	}
}

// Path is a path that the user gave, as this process finds it.
func Path(cmd *cobra.Command, path string) string {
	if dir := flagOf(cmd, "cwd"); dir != "" && path != "" && path != Stdout && !filepath.IsAbs(path) {
		return filepath.Join(dir, path)
	}
	return path
}

// CanAsk reports whether a person can answer a question.
func CanAsk(cmd *cobra.Command) bool {
	return flagOf(cmd, "non-interactive") != "true" && IsTerminal(cmd.InOrStdin())
}

// UsesColor reports whether text for w is to have colour.
func UsesColor(cmd *cobra.Command, w io.Writer) bool {
	if mode := flagOf(cmd, "color"); mode != "auto" {
		return mode == "always" || mode == "raw"
	}
	terminal, _ := w.(io.Reader)
	return IsTerminal(terminal) && os.Getenv("NO_COLOR") == ""
}

// AddStackFlags completes the flag --stack, which the command has, and adds --config-file.
func AddStackFlags(cmd *cobra.Command) {
	cmd.Flags().String("config-file", "", "the settings `FILE`, in place of Pulumi.STACK.yaml")
	cobra.CheckErr(cmd.MarkFlagFilename("config-file", "yaml", "yml", "json"))
	CompleteStacks(cmd)
}

// CompleteStacks offers the project's stacks for the flag --stack.
func CompleteStacks(cmd *cobra.Command) {
	complete := func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		project := Project(cmd)
		names, err := project.List(cmd.Context())
		if err != nil {
			names, _ = project.Configured() // with no project there is nothing to offer
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("stack", complete))
}

// Project is the way to Pulumi that the flags ask for.
func Project(cmd *cobra.Command) pulumicli.Stack {
	project := pulumicli.Stack{Dir: cmp.Or(flagOf(cmd, "cwd"), os.Getenv("PULUMI_OPTION_CWD"))}
	project.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PULUMI_OPTION_CWD=") })
	if file := flagOf(cmd, "config-file"); file != "" {
		absolute, _ := filepath.Abs(file) // without a working directory nothing runs
		project.Env = append(project.Env, pulumicli.ConfigFileVariable+"="+absolute)
	}
	for flag, variable := range map[string]string{"color": "COLOR", "non-interactive": "NON_INTERACTIVE"} {
		if given := cmd.Flag(flag); given != nil && given.Changed {
			project.Env = append(project.Env, "PULUMI_OPTION_"+variable+"="+given.Value.String())
		}
	}
	return project
}
