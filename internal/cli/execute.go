package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"samsa.dev/samsa/broker"
	"samsa.dev/samsa/internal/cli/screen"
)

// The exit codes besides 0. The last two are what a shell reports for SIGINT and SIGPIPE.
const (
	ExitFailure     = 1
	ExitMistake     = 2
	ExitInterrupted = 130
	ExitClosedPipe  = 141
)

type mistakeError struct{ error }

func (e mistakeError) Unwrap() error { return e.error }

// Mistakef returns an error in the command line or in a configuration file, which no retry will mend.
func Mistakef(format string, args ...any) error { return mistakeError{fmt.Errorf(format, args...)} }

// NewRoot returns a program's tree, with only the command version in it.
func NewRoot(program, short string) *cobra.Command {
	root := &cobra.Command{
		Use:           strings.ReplaceAll(program, " ", "-"),
		Short:         short,
		Version:       broker.Version(),
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: program},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(&cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), program, broker.Version()) },
	})
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // just added
	help.Args = checkHelpTopic
	return root
}

// checkHelpTopic refuses what cobra would answer with some other command's help.
func checkHelpTopic(help *cobra.Command, words []string) error {
	topic, rest, err := help.Root().Find(words)
	if err == nil && len(rest) > 0 && topic.HasSubCommands() {
		return fmt.Errorf("unknown command %q for %q", rest[0], topic.CommandPath())
	}
	return err
}

// Main runs the process's command line and exits.
func Main(root *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a controlled stop. A second one ends the process at once.
	context.AfterFunc(ctx, stop)
	// So that `consume --group g | head` still leaves its group.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(Execute(ctx, root))
}

// Execute runs a command line and returns the exit code.
func Execute(ctx context.Context, root *cobra.Command) int {
	understood := false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if written, ok := errors.AsType[*os.PathError](err); ok && errors.Is(written, syscall.EPIPE) {
		return ExitClosedPipe
	}
	message, code := err.Error(), ExitFailure
	_, isMistake := errors.AsType[mistakeError](err)
	switch next := advice(err); {
	case !understood:
		message, code = fmt.Sprintf("%s\nRun '%s --help' for usage.", message, cmd.CommandPath()), ExitMistake
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		message, code = strings.ReplaceAll(message, context.Canceled.Error(), "interrupted"), ExitInterrupted
	case isMistake, errors.Is(err, broker.ErrConfig):
		code = ExitMistake
	case next != "":
		message += "\n" + next
	}
	screen.Complain(root.ErrOrStderr(), root.CommandPath()+": "+message)
	return code
}
