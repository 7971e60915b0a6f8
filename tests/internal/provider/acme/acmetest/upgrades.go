package acmetest

import (
	"encoding/json"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/contract"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// Upgrades lists the runs of upstream upgraders during a command.
func Upgrades(result engine.Result) (all []acme.Upgrade) {
	for _, entry := range result.Logs[acme.UpgradeLog] {
		var upgrade acme.Upgrade
		contract.AssertNoErrorf(json.Unmarshal(entry, &upgrade), "the log holds only upgrades")
		all = append(all, upgrade)
	}
	return all
}
