package migration

import (
	"errors"
	"regexp"
	"strings"

	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/rule"
)

// hookFailure matches the error of a hook. Its fix is general: the cause may as well be a value.
var hookFailure = regexp.MustCompile(`the provider's [A-Z]\w+ (failed|panicked): `)

// NamesFix reports whether the shim has found the cause of an error, and says what to do. Other errors are the
// provider's own, passed on.
func NamesFix(err error) bool {
	if hookFailure.MatchString(status.Convert(err).Message()) {
		return false
	}
	if known := (*rule.Error)(nil); errors.As(err, &known) {
		return known.Fix != ""
	}
	_, fix, _ := strings.Cut(status.Convert(err).Message(), stateUnchanged)
	return fix != ""
}
