package spec

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/importtype"
	"github.com/sluice/sluice/internal/value"
)

// WithTokenParams adds the params that come from the token to an uploader's request, and refuses
// a request that tries to set one itself. It goes before Resolve.
func (s *Spec) WithTokenParams(request imports.Request, token map[string]string) (imports.Request, error) {
	params := map[string]string{}
	maps.Copy(params, request.Params)
	for _, param := range s.Type.Params {
		if !param.FromToken {
			continue
		}
		if given, ok := params[param.Name]; token[param.Name] == "" || ok && given != token[param.Name] {
			return request, cause.ParamFromToken.With("param", param.Name)
		}
		params[param.Name] = token[param.Name]
		request.Params = params
	}
	return request, nil
}

// Resolve fills in what the type decides, and refuses with a cause what it does not allow.
func (s *Spec) Resolve(request imports.Request) (imports.Request, error) {
	t := &s.Type
	request.Mode = cmp.Or(request.Mode, t.Modes[0])
	request.Atomic = request.Atomic || t.Atomic.Required
	request.Review = request.Review || t.Review.Required
	switch {
	case t.Endpoint != nil && request.Atomic:
		return request, cause.EndpointNotAtomic.With()
	case t.Endpoint != nil && request.Mode == imports.Sync:
		return request, cause.EndpointCannotSync.With()
	case !slices.Contains(t.Modes, request.Mode):
		allowed := make([]string, len(t.Modes))
		for i, mode := range t.Modes {
			allowed[i] = string(mode)
		}
		return request, cause.ModeNotAllowed.With("mode", cause.Excerpt(string(request.Mode)), "allowed", strings.Join(allowed, ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(request.Params)) {
		if t.Param(name) == nil {
			return request, cause.ParamUnknown.With("param", cause.Excerpt(name))
		}
	}
	request.Params = maps.Clone(request.Params)
	for _, param := range t.Params {
		text, err := s.resolveParam(param, request.Params[param.Name])
		if err != nil {
			return request, err
		}
		request.Params[param.Name] = text
	}
	return request, nil
}

func (s *Spec) resolveParam(param importtype.Param, given string) (string, error) {
	if strings.TrimSpace(given) == "" {
		return "", cause.ParamMissing.With("param", param.Name)
	}
	text, fault := value.Text(s.paramType(param), given)
	if len(param.Values) > 0 && !slices.ContainsFunc(param.Values, func(choice string) bool {
		allowed, _ := value.Text(s.paramType(param), choice)
		return allowed == text
	}) {
		return "", cause.NotAllowed.With("allowed", strings.Join(param.Values, ", ")).At(param.Name, given)
	}
	if fault != nil {
		return "", fault.At(param.Name, given)
	}
	return text, nil
}

// For returns the spec of one import. The timezone is the token's, and storedParams holds the
// resolved request's params, with those in ParamReferences replaced by what they refer to.
func (s *Spec) For(tenant, timezone string, storedParams map[string]string) (*Spec, error) {
	t := &s.Type
	if !t.Serves(tenant) {
		return nil, cause.TypeUnknown.With("type", t.Name)
	}
	stored, fits := s.storedTenant(tenant)
	if !fits {
		return nil, cause.TenantUnfit.With("tenant", cause.Excerpt(tenant), "tenant_column", t.TenantColumn)
	}
	made := *s
	made.Tenant, made.Scope, made.Params, made.Timezone = stored, nil, maps.Clone(storedParams), cmp.Or(t.Timezone, timezone)
	if made.Timezone != "" {
		if _, err := importtype.Zone(made.Timezone); err != nil {
			return nil, err
		}
	}
	if t.TenantColumn != "" {
		made.Scope = append(made.Scope, Fixed{t.TenantColumn, made.Tenant})
	}
	for _, param := range t.Params {
		stored, given := storedParams[param.Name]
		if !given {
			return nil, cause.ParamMissing.With("param", param.Name)
		}
		if param.Column != "" {
			made.Scope = append(made.Scope, Fixed{param.Column, stored})
		}
	}
	return &made, nil
}

// Target names the share of the destination that the imports of a spec from For write to.
func (s *Spec) Target() string {
	switch endpoint := s.Type.Endpoint; {
	case endpoint != nil:
		// An address can hold a secret, and a target is shown and logged.
		address := sha256.Sum256([]byte(endpoint.URL))
		return fmt.Sprintf("endpoint %x%s/%s", address[:4], endpoint.Path, s.Tenant)
	case s.Type.TenantColumn == "":
		return s.Table.SQL
	}
	return s.Table.SQL + "/" + s.Tenant
}
