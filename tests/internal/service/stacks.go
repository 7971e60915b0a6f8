package service

import (
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

type stack struct {
	apitype.StackSummary
	crypter config.Crypter
	state   apitype.UntypedDeployment
	// updates has previews too. An update's ID is its index.
	updates []*update
	// history has the updates that have had the lock, the oldest first.
	history []*update
}

func (s *Service) create(r request) (any, error) {
	var asked apitype.CreateStackRequest
	if err := json.Unmarshal(r.body, &asked); err != nil {
		return nil, err
	}
	org, project := r.PathValue("org"), r.PathValue("project")
	s.stacks[path.Join(org, project, asked.StackName)] = &stack{
		StackSummary: apitype.StackSummary{OrgName: org, ProjectName: project, StackName: asked.StackName},
		crypter:      newCrypter(),
		state:        apitype.UntypedDeployment{Version: 3, Deployment: json.RawMessage("null")},
	}
	return apitype.CreateStackResponse{}, nil
}

// list covers all organizations, unless it is asked for one.
func (s *Service) list(r request) (any, error) {
	admits := func(filter, value string) bool { return r.FormValue(filter) == "" || r.FormValue(filter) == value }
	var reply apitype.ListStacksResponse
	for _, stack := range s.stacks {
		if admits("project", stack.ProjectName) && admits("organization", stack.OrgName) {
			reply.Stacks = append(reply.Stacks, stack.StackSummary)
		}
	}
	return reply, nil
}

func (s *Service) onStack(answer func(*stack, request) (any, error)) answerer {
	return func(r request) (any, error) {
		stack := s.stacks[path.Join(r.PathValue("org"), r.PathValue("project"), r.PathValue("stack"))]
		if stack == nil {
			return nil, refusal(http.StatusNotFound, "Not Found: no such stack")
		}
		return answer(stack, r)
	}
}

func (s *stack) describe(request) (any, error) {
	return apitype.Stack{
		OrgName: s.OrgName, ProjectName: s.ProjectName, StackName: tokens.QName(s.StackName), Version: len(s.history),
	}, nil
}

func (s *stack) export(request) (any, error) { return s.state, nil }

func (s *stack) exportVersion(r request) (any, error) {
	version, err := strconv.Atoi(r.PathValue("version"))
	if err != nil || version < 1 || version > len(s.history) {
		return nil, refusal(http.StatusNotFound, "Not Found: no such version")
	}
	return s.history[version-1].state, nil
}

// listHistory gives one page, the newest first.
func (s *stack) listHistory(request) (any, error) {
	var reply apitype.GetHistoryResponse
	for _, u := range slices.Backward(s.history) {
		reply.Updates = append(reply.Updates, u.UpdateInfo)
	}
	return reply, nil
}
