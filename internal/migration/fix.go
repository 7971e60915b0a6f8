package migration

import (
	"errors"
	"strings"

	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/rule"
)

// NamesFix reports whether the shim has found the cause of an error, and says what to do. Other errors are the
// provider's own, passed on.
func NamesFix(err error) bool {
	if known := (*rule.Error)(nil); errors.As(err, &known) {
		return known.Fix != ""
	}
	_, fix, _ := strings.Cut(status.Convert(err).Message(), stateUnchanged)
	return fix != ""
}
