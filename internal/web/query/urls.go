package query

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"tidelta/internal/index"
	"tidelta/transforms"
)

const (
	active         = 1 // the status of an SEO URL keyword that is in use
	hitsPerKeyword = 4 // while a keyword moves from one page to another, several documents can have it
)

// URLs is the response of /api/v2/urls, which looks up SEO URL keywords.
type URLs struct {
	Contents []URL `json:"contents"`
}

// URL says which page an SEO URL keyword leads to.
type URL struct {
	Identifier         string `json:"identifier"`
	TokenName          string `json:"tokenName"`
	TokenValue         string `json:"tokenValue"`
	TokenExternalValue string `json:"tokenExternalValue"`
	Status             int    `json:"status"`
	Language           string `json:"language"`
	StoreID            int64  `json:"storeId,string"`
	Redirect           string `json:"redirect,omitempty"`
	Page               Page   `json:"page"`
}

// Page has the title and meta tags of an HTML page.
type Page struct {
	Type             string `json:"type"`
	Name             string `json:"name"`
	Title            string `json:"title,omitempty"`
	MetaDescription  string `json:"metaDescription,omitempty"`
	MetaKeyword      string `json:"metaKeyword,omitempty"`
	ImageDescription string `json:"imageAlternateDescription,omitempty"`
}

type urlDocument struct {
	Identifier struct {
		URL string `json:"url"`
	} `json:"identifier"`
	Token struct {
		Name       string `json:"name"`
		ID         string `json:"id"`
		Identifier string `json:"identifier"`
	} `json:"token"`
	Status   int    `json:"status"`
	Redirect string `json:"redirect"`
	Page     Page   `json:"page"`
}

// URLs answers /api/v2/urls.
func (s *Service) URLs(ctx context.Context, values url.Values) (URLs, error) {
	p := &params{values: values}
	keywords := readURLKeywords(p)
	return answer(ctx, s, p, func(sc *scope) (URLs, error) {
		found, err := sc.readKeywords(ctx, keywords)
		if err != nil {
			return URLs{}, err
		}
		if p.id("catalogId") == "" { // if the request names no catalog, accept a page in any catalog
			sc = sc.inAnyCatalog()
		}
		found, err = sc.leadingToShownPages(ctx, found)
		reply := URLs{Contents: []URL{}}
		for _, keyword := range keywords {
			at := slices.IndexFunc(found, func(d urlDocument) bool { return d.Identifier.URL == keyword && d.Status == active })
			if at < 0 {
				at = slices.IndexFunc(found, func(d urlDocument) bool { return d.Identifier.URL == keyword })
			}
			if at >= 0 {
				d := found[at]
				reply.Contents = append(reply.Contents, URL{keyword, d.Token.Name, d.Token.ID, d.Token.Identifier, d.Status, sc.language, sc.store, d.Redirect, d.Page})
			}
		}
		if err == nil {
			err = sc.redirectsInRange(ctx, reply.Contents)
		}
		return reply, err
	})
}

func readURLKeywords(p *params) (keywords []string) {
	for _, given := range p.texts("identifier") {
		keywords = transforms.AppendNew(keywords, strings.TrimPrefix(given, "/")) // a client may pass back seo.href, which starts with a slash
	}
	if len(keywords) == 0 {
		p.refuse("identifier", "is required")
	}
	return keywords
}

// readKeywords returns the keywords' documents, newest first.
func (sc *scope) readKeywords(ctx context.Context, keywords []string) (found []urlDocument, err error) {
	body := object{"query": all(sc.inLanguage(), terms("identifier.url", keywords)), "size": hitsPerKeyword * len(keywords), "sort": object{"__meta.modified": "desc"}}
	err = sc.ask(ctx, sc.question(index.URL, body, into(&found)))
	return found, err
}

func (sc *scope) leadingToShownPages(ctx context.Context, urls []urlDocument) ([]urlDocument, error) {
	const entryToken, categoryToken = "ProductToken", "CategoryToken"
	ids := map[string][]string{}
	for _, d := range urls {
		ids[d.Token.Name] = append(ids[d.Token.Name], d.Token.ID)
	}
	var categories []categoryDocument
	if len(ids[categoryToken]) > 0 {
		if err := sc.ask(ctx, sc.findCategories(maxWindow, &categories, terms("id.catgroup", ids[categoryToken]))); err != nil {
			return nil, err
		}
	}
	categories, err := sc.withEntries(ctx, categories)
	if err != nil {
		return nil, err
	}
	entries := sc.newEntrySet("identifier")
	if err := entries.readWithProducts(ctx, ids[entryToken]); err != nil {
		return nil, err
	}
	shownCategories := byCategoryID(categories)
	return slices.DeleteFunc(urls, func(d urlDocument) bool {
		return d.Token.Name == entryToken && entries.shown(d.Token.ID) == nil || d.Token.Name == categoryToken && shownCategories[d.Token.ID] == nil
	}), nil
}
