package fix

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
)

// A Release is one version of a package.
type Release struct {
	Name    string
	Version semver.Version
}

// A hop is one package's way from the version that the program was written for to the one that it uses.
type hop struct {
	from, to       Release
	oldPkg, newPkg workspace.PackageDescriptor
}

// releaseOf has the zero version for a package that names none.
func releaseOf(pkg workspace.PackageDescriptor) Release {
	switch {
	case pkg.Parameterization != nil:
		return Release{pkg.Parameterization.Name, pkg.Parameterization.Version}
	case pkg.Version != nil:
		return Release{pkg.Name, *pkg.Version}
	}
	return Release{Name: pkg.Name}
}

// pinned gives a package with no version the one that the engine would choose, which is the newest installed.
func pinned(pkg workspace.PackageDescriptor) (workspace.PackageDescriptor, error) {
	pkg.Kind = apitype.ResourcePlugin
	if pkg.Version != nil {
		return pkg, nil
	}
	installed, err := workspace.GetPlugins()
	for _, plugin := range installed {
		isSame := plugin.Kind == pkg.Kind && plugin.Name == pkg.Name && plugin.Version != nil
		if isSame && (pkg.Version == nil || plugin.Version.GT(*pkg.Version)) {
			pkg.Version = plugin.Version
		}
	}
	return pkg, err
}

// hopsFrom takes the old versions from the user.
func hopsFrom(from []Release, used []workspace.PackageDescriptor) (hops []hop, err error) {
	for _, old := range from {
		now, found, err := versionInUse(old.Name, used)
		switch to := releaseOf(now); {
		case err != nil:
			return nil, err
		case !found:
			return nil, fmt.Errorf("no version of %s is found among the program's dependencies; install them first", old.Name)
		case to.Version.LTE(old.Version):
			return nil, fmt.Errorf("the program uses %s %s, which is not above %s; raise the version and install it first",
				old.Name, to.Version, old.Version)
		default:
			hops = append(hops, hop{old, to, atVersion(now, old.Version), now})
		}
	}
	return hops, nil
}

// atVersion is another version of a package. The dynamic bridge has the version in its parameter too.
func atVersion(pkg workspace.PackageDescriptor, version semver.Version) workspace.PackageDescriptor {
	pkg.Checksums = nil
	if pkg.Parameterization == nil {
		pkg.Version = &version
		return pkg
	}
	now := pkg.Parameterization
	value := bytes.ReplaceAll(now.Value, []byte(`"`+now.Version.String()+`"`), []byte(`"`+version.String()+`"`))
	pkg.Parameterization = &workspace.Parameterization{Name: now.Name, Version: version, Value: value}
	return pkg
}

func versionInUse(name string, used []workspace.PackageDescriptor) (pkg workspace.PackageDescriptor, found bool, err error) {
	for _, other := range used {
		release := releaseOf(other)
		if release.Name != name || other.Version == nil {
			continue
		}
		if found && !release.Version.Equals(releaseOf(pkg).Version) {
			return pkg, true, fmt.Errorf("the program uses both %s %s and %s; raise the version everywhere first",
				name, releaseOf(pkg).Version, release.Version)
		}
		pkg, found = other, true
	}
	return pkg, found, nil
}

// hopsOfStack takes, for each package, the newest stored version that is below the program's.
func hopsOfStack(ctx context.Context, stack pulumicli.Stack, used []workspace.PackageDescriptor) (hops []hop, err error) {
	stored, err := storedPackages(ctx, stack)
	if err != nil {
		return nil, fmt.Errorf("%w\nTo do without a stack, give the old version with --from NAME@VERSION", err)
	}
	slices.SortFunc(stored, func(a, b workspace.PackageDescriptor) int {
		return cmp.Or(cmp.Compare(releaseOf(a).Name, releaseOf(b).Name), releaseOf(b).Version.Compare(releaseOf(a).Version))
	})
	for _, old := range stored {
		from := releaseOf(old)
		isStillUsed := slices.ContainsFunc(used, func(pkg workspace.PackageDescriptor) bool {
			return releaseOf(pkg).Name == from.Name && releaseOf(pkg).Version.Equals(from.Version)
		})
		if isStillUsed || slices.ContainsFunc(hops, func(h hop) bool { return h.from.Name == from.Name }) {
			continue
		}
		now, found, err := versionInUse(from.Name, used)
		if err != nil {
			return nil, err
		}
		if to := releaseOf(now); found && from.Version.LT(to.Version) {
			hops = append(hops, hop{from, to, old, now})
		}
	}
	return hops, nil
}

// storedPackages needs no passphrase, since nothing that it reads is secret.
func storedPackages(ctx context.Context, stack pulumicli.Stack) (all []workspace.PackageDescriptor, err error) {
	state, err := stack.State(ctx)
	if err != nil {
		return nil, err
	}
	for _, r := range state.Resources {
		if !providers.IsProviderType(r.Type()) || r.AwaitsDeletion() {
			continue
		}
		fields, err := r.Fields()
		if err != nil {
			return nil, err
		}
		inputs, _ := fields["inputs"].V.(resource.PropertyMap)
		pkg, err := host.PackageIn(r.Type(), inputs)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.URN(), err)
		}
		if version, err := semver.ParseTolerant(observed.VersionIn(inputs)); err == nil && pkg.Parameterization != nil {
			pkg.Parameterization.Version = version
		}
		if pkg.Version != nil {
			all = append(all, pkg)
		}
	}
	return all, nil
}
