package main

import (
	"connectrpc.com/connect"
	"google.golang.org/protobuf/proto"
)

// paging holds the flags of the commands that list.
type paging struct {
	Limit     int32  `default:"100" placeholder:"N" help:"Most entries to print (${default}); 0 prints all."`
	PageToken string `placeholder:"TOKEN" help:"Go on where an earlier list ended."`
}

// listed is the answer to any call that lists.
type listed interface {
	proto.Message
	GetNextPageToken() string
}

// pages calls fetch until the limit is reached, and returns the pages' entries with the token for the rest.
func pages[Entry, Response any, Page interface {
	*Response
	listed
}](p paging, entries func(Page) []Entry, fetch func(size int32, token string) (*connect.Response[Response], error)) (all []Entry, token string, err error) {
	const largestPage = 500
	token = p.PageToken
	for {
		size := largestPage
		if p.Limit > 0 {
			size = min(size, int(p.Limit)-len(all))
		}
		page, err := fetch(int32(size), token)
		if err != nil {
			return nil, "", err
		}
		all, token = append(all, entries(page.Msg)...), Page(page.Msg).GetNextPageToken()
		if token == "" || p.Limit > 0 && len(all) >= int(p.Limit) {
			return all, token, nil
		}
	}
}

// showListed prints a list as JSON, or else with table and a note on how to get the rest.
func (s *session) showListed(list listed, table func()) error {
	return s.print(list, func() {
		table()
		if token := list.GetNextPageToken(); token != "" {
			s.progress.Note("There is more: add --page-token=" + token + ", or --limit=0 for all.")
		}
	})
}
