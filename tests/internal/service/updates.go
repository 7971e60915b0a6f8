package service

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

const lease = "lease"

type update struct {
	apitype.UpdateInfo
	// isDry means that it takes no lock, and leaves no history.
	isDry bool
	// state is what it has left, or for an import what it will leave.
	state apitype.UntypedDeployment
}

func (s *Service) onUpdate(answer func(*stack, *update, request) (any, error)) answerer {
	return s.onStack(func(stack *stack, r request) (any, error) {
		id, err := strconv.Atoi(r.PathValue("update"))
		if err != nil || id < 0 || id >= len(stack.updates) {
			return nil, refusal(http.StatusNotFound, "Not Found: no such update")
		}
		return answer(stack, stack.updates[id], r)
	})
}

func (s *stack) add(u *update) (id string) {
	s.updates = append(s.updates, u)
	return strconv.Itoa(len(s.updates) - 1)
}

// running is the update that has the lock, or nil.
func (s *stack) running() *update {
	if last := len(s.history) - 1; last >= 0 && s.history[last].Result == apitype.InProgressResult {
		return s.history[last]
	}
	return nil
}

func (s *stack) lock(u *update) error {
	if s.running() != nil {
		return refusal(http.StatusConflict, "Conflict: Another update is currently in progress.")
	}
	s.history = append(s.history, u)
	u.Version = len(s.history)
	u.StartTime = time.Now().Unix()
	u.Result = apitype.InProgressResult
	return nil
}

func (s *stack) end(u *update, result apitype.UpdateResult) {
	u.state = s.state
	u.EndTime = time.Now().Unix()
	u.Result = result
}

func (s *stack) createUpdate(r request) (any, error) {
	kind := apitype.UpdateKind(r.PathValue("kind"))
	if !slices.Contains([]apitype.UpdateKind{apitype.UpdateUpdate, apitype.PreviewUpdate, apitype.RefreshUpdate}, kind) {
		return nil, fmt.Errorf("no update is of the kind %q", kind)
	}
	var asked apitype.UpdateProgramRequest
	if err := json.Unmarshal(r.body, &asked); err != nil {
		return nil, err
	}
	u := &update{UpdateInfo: apitype.UpdateInfo{Kind: kind, Config: asked.Config}, isDry: asked.Options.DryRun}
	return apitype.UpdateProgramResponse{UpdateID: s.add(u)}, nil
}

func (s *stack) start(u *update, _ request) (reply any, err error) {
	if !u.isDry {
		err = s.lock(u)
	}
	return apitype.StartUpdateResponse{Version: u.Version, Token: lease}, err
}

func (s *stack) checkpoint(u *update, r request) (any, error) {
	if u != s.running() {
		return nil, fmt.Errorf("a %s that does not have the lock writes state", u.Kind)
	}
	var state apitype.UntypedDeployment
	err := json.Unmarshal(r.body, &state)
	s.state = state
	return struct{}{}, err
}

func (s *stack) complete(u *update, r request) (any, error) {
	var asked apitype.CompleteUpdateRequest
	err := json.Unmarshal(r.body, &asked)
	s.end(u, apitype.UpdateResult(asked.Status))
	return struct{}{}, err
}

// beginImport only takes the lock. The state changes when the CLI asks for the second time, or at [Service.FinishImports].
func (s *stack) beginImport(r request) (any, error) {
	u := &update{UpdateInfo: apitype.UpdateInfo{Kind: apitype.StackImportUpdate}}
	if err := json.Unmarshal(r.body, &u.state); err != nil {
		return nil, err
	}
	return apitype.ImportStackResponse{UpdateID: s.add(u)}, s.lock(u)
}

func (s *stack) poll(_ *update, r request) (any, error) {
	if r.FormValue("continuationToken") == "" {
		token := "next"
		return apitype.UpdateResults{Status: apitype.StatusRunning, ContinuationToken: &token}, nil
	}
	s.finishImport()
	return apitype.UpdateResults{Status: apitype.StatusSucceeded}, nil
}

func (s *stack) finishImport() {
	if u := s.running(); u != nil && u.Kind == apitype.StackImportUpdate {
		s.state = u.state
		s.end(u, apitype.SucceededResult)
	}
}

// FinishImports carries out those that the CLI has stopped waiting for.
func (s *Service) FinishImports() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, stack := range s.stacks {
		stack.finishImport()
	}
}
