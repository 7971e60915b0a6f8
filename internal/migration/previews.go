package migration

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// The engine sends no previewed Update to a provider that does not support previews, and gives the program
// the inputs in place of outputs. A state-only update needs that call, so the layer always claims support,
// and does here what the engine would have done.

func (s *step) sendCreate(req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	if req.GetPreview() && s.standsInForPreviews.Load() {
		return &pulumirpc.CreateResponse{Properties: req.GetProperties()}, nil
	}
	return s.next().Create(s.ctx, req)
}

func (s *step) sendUpdate(req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	if req.GetPreview() && s.standsInForPreviews.Load() {
		return &pulumirpc.UpdateResponse{Properties: req.GetNews()}, nil
	}
	resp, err := s.next().Update(s.ctx, req)
	return resp, s.redacted(err)
}
