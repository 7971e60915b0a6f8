package differential

import "github.com/stateshim/stateshim/tests/internal/engine"

// A mode is a way to run a history.
type mode struct {
	name string
	// linked installs both releases with the shim inside.
	linked bool
	// staysOld leaves the upgrade out.
	staysOld bool
	// unguarded means that plain Pulumi makes the changes, so no delete guard keeps an adopted object.
	unguarded bool
	// onlyUpgrades means that a history with no upgrade would only repeat the control.
	onlyUpgrades bool
	// inSample, if set, lists the only seeds of the sample that it runs on, since it is slow.
	inSample []uint64
	// up carries out a step, whose program is written already.
	up func(stack, step) engine.Result
}

// control is what every mode is compared with. Where a history has an upgrade, the bare new release would
// break the stack, so the right cloud is that of the same edits without the upgrade.
var control = mode{name: "bare", staysOld: true, unguarded: true, up: stack.up}

var modes = []mode{
	{name: "linked", linked: true, up: stack.up},
	{name: "run", up: func(s stack, next step) engine.Result { return s.through("run").up(next) }},
	{name: "upgrade", unguarded: true, onlyUpgrades: true, up: stack.upgradeAndUp},
	{name: "protect", inSample: []uint64{1, 8}, up: stack.protectedUp},
}
