package checks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/textfile"
	"github.com/stateshim/stateshim/internal/textfile/limit"
)

// Exports reads the stack exports that match a pattern.
func Exports(pattern string) Source {
	return func(k *Kit) ([]Stack, error) {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			return nil, errors.Join(fmt.Errorf("no stack export matches %s", pattern), err)
		}
		stacks := make([]Stack, len(paths))
		for i, path := range paths {
			if stacks[i], err = k.readStack(filepath.Base(path), path, parseExport); err != nil {
				return nil, err
			}
		}
		return stacks, nil
	}
}

// Recordings reads what providertest has recorded under a directory.
func Recordings(root string) Source {
	return func(k *Kit) ([]Stack, error) {
		var stacks []Stack
		err := filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			for _, file := range []string{"stack.json", "state.json", "grpc.json"} {
				if _, err := os.Stat(filepath.Join(dir, file)); err != nil {
					continue
				}
				parse := parseExport
				if file == "grpc.json" {
					parse = parseCalls
				}
				name, _ := filepath.Rel(root, dir) // it is inside
				stack, err := k.readStack(filepath.ToSlash(name), filepath.Join(dir, file), parse)
				stacks = append(stacks, stack)
				return err
			}
			return nil
		})
		if err == nil && stacks == nil {
			err = fmt.Errorf("there is no stack.json, state.json or grpc.json under %s", root)
		}
		return stacks, err
	}
}

func parseExport(name string, text []byte) ([]apitype.ResourceV3, error) {
	if err := textfile.CheckJSON(name, text); err != nil {
		return nil, err
	}
	var export struct{ Deployment *apitype.DeploymentV3 }
	if err := json.Unmarshal(text, &export); err != nil || export.Deployment == nil {
		return nil, errors.Join(fmt.Errorf("%s is not the output of `pulumi stack export`", name), err)
	}
	return export.Deployment.Resources, nil
}

// parseCalls rebuilds resources from a log of gRPC calls: each is what its last real Create or Update returned.
func parseCalls(name string, text []byte) ([]apitype.ResourceV3, error) {
	var resources []apitype.ResourceV3
	index := map[resource.URN]int{}
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var call struct {
			Method            string
			Request, Response json.RawMessage
		}
		if err := decoder.Decode(&call); errors.Is(err, io.EOF) {
			return resources, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s is not a log of gRPC calls: %w", name, err)
		}
		stores := call.Method == pulumirpc.ResourceProvider_Create_FullMethodName ||
			call.Method == pulumirpc.ResourceProvider_Update_FullMethodName
		if !stores || call.Response == nil {
			continue
		}
		var req, resp struct {
			URN              resource.URN
			ID               resource.ID
			Preview          bool
			Properties, News map[string]any
		}
		if err := errors.Join(json.Unmarshal(call.Request, &req), json.Unmarshal(call.Response, &resp)); err != nil {
			return nil, fmt.Errorf("%s has a call that cannot be read: %w", name, err)
		}
		if req.Preview {
			continue
		}
		r := apitype.ResourceV3{URN: req.URN, Custom: true, Outputs: resp.Properties}
		r.ID = resp.ID
		r.Inputs = req.Properties
		if req.News != nil {
			r.ID = req.ID
			r.Inputs = req.News
		}
		if _, seen := index[r.URN]; !seen {
			index[r.URN] = len(resources)
			resources = append(resources, r)
		}
		resources[index[r.URN]] = r
	}
}

func (k *Kit) readStack(name, path string, parse func(string, []byte) ([]apitype.ResourceV3, error)) (Stack, error) {
	text, err := textfile.Read(path, nil, limit.Export)
	if err != nil {
		return Stack{}, err
	}
	resources, err := parse(path, text)
	stack := Stack{Name: name}
	for _, r := range resources {
		isOurs := r.URN.IsValid() && strings.HasPrefix(string(r.URN.Type()), k.spec.Name+":")
		if !isOurs || !r.Custom || r.External || r.Delete {
			continue
		}
		stored := Stored{URN: r.URN, dependencies: r.PropertyDependencies}
		stored.ID = r.ID
		var inputsErr, outputsErr error
		stored.Inputs, inputsErr = decodeStored(r.Inputs)
		stored.Outputs, outputsErr = decodeStored(r.Outputs)
		if err := errors.Join(inputsErr, outputsErr); err != nil {
			return Stack{}, fmt.Errorf("%s: %s: %w", path, r.URN, err)
		}
		stack.Resources = append(stack.Resources, withStandIns(k, stored))
	}
	return stack, err
}

func decodeStored(properties map[string]any) (resource.PropertyMap, error) {
	toWire(properties)
	s, err := structpb.NewStruct(properties)
	if err != nil {
		return nil, err
	}
	return rpc.Decode(s)
}

// toWire writes secrets as the protocol does. It changes lists and maps in place.
func toWire(v any) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = toWire(v[i])
		}
	case map[string]any:
		if _, onWire := v["value"]; v[resource.SigKey] == resource.SecretSig && !onWire {
			var inner any
			if plaintext, _ := v["plaintext"].(string); json.Unmarshal([]byte(plaintext), &inner) != nil {
				inner = sealed
			}
			return map[string]any{resource.SigKey: resource.SecretSig, "value": toWire(inner)}
		}
		for key := range v {
			v[key] = toWire(v[key])
		}
	}
	return v
}
