package settings

// The headers with which a provider that links the shim talks to a command in front of it. The two are released apart.
const (
	// LinkedHeader, in the answer to Configure, says that the provider migrates by itself.
	LinkedHeader = "stateshim-linked"
	// VersionHeader comes with it. Without one, the version is 1.
	VersionHeader = "stateshim-headers"
	// StateOnlyHeader, in the answer to Diff, says that the update changes only state.
	StateOnlyHeader = "stateshim-state-only"
	// IDHeader, in the answer to Diff, has the migrated ID, which no Update can return.
	IDHeader = "stateshim-id-bin"
)

// HeaderVersion rises only when a command that knew nothing of the change would store or do something wrong.
const HeaderVersion = 1
