package console

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/goccy/go-json"

	"tidelta/internal/retry"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

var (
	screenshots = flag.String("screenshots", "", "a folder in which to keep pictures of the page")
	patience    = flag.Duration("patience", e2e.Patience, "how long to wait for the page to show something")
)

func TestMain(m *testing.M) { e2e.Main(m) }

// startBrowser starts Chromium, and returns the context from which tabs are opened.
func startBrowser(t *testing.T) context.Context {
	testbed.NeedsServers(t)
	chromium := testbed.Path("scripts", "chromium")
	if out, err := exec.Command(chromium, "--version").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	lifetime, started := opening(context.Background(), t)
	defer started()
	// chromedp's default options turn off Chromium's sync and background networking. They add --no-sandbox only for root.
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.WSURLReadTimeout(e2e.Patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, stop := chromedp.NewExecAllocator(lifetime, options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	testbed.Must(t, chromedp.Do(browser))
	return browser
}

// The opening function limits how long a browser or tab may take to start. It cancels the returned context unless opened() is
// called in time. With context.WithTimeout, chromedp would close the browser at the deadline even after a successful start.
func opening(parent context.Context, t *testing.T) (lifetime context.Context, opened func() bool) {
	lifetime, cancel := context.WithCancel(parent)
	t.Cleanup(cancel)
	return lifetime, time.AfterFunc(*patience, cancel).Stop
}

type tab struct {
	t   *testing.T
	ctx context.Context
}

// openTab opens the console in a new tab, with Tokyo's time zone. It fails the test if a script throws or the
// Content-Security-Policy blocks something.
func openTab(browser context.Context, t *testing.T, url string) tab {
	lifetime, opened := opening(browser, t)
	ctx, closeTab := chromedp.NewContext(lifetime, chromedp.WithNewWindow(true))
	messages, done := chromedp.Console(ctx), make(chan struct{})
	opened()
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.Type == chromedp.ConsoleException || strings.Contains(m.Text, "Content Security Policy") {
				t.Errorf("the page logged: %s", m.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-done
	})
	page := tab{t, ctx}
	call(page, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"})
	page.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(url))
	eval[bool](page, `performance.setResourceTimingBufferSize(100_000), true`) // tab.polls counts the entries in this buffer
	page.shows("#health", "as of")
	return page
}

// All browser actions go through this function, whose timeout makes a hung page fail the test instead of blocking it.
func run[T any](p tab, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, *patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	testbed.Must(p.t, err)
	return value
}

func call[Params, Result any](p tab, command cdp.Command[Params, Result], params Params) {
	p.t.Helper()
	run(p, func(ctx context.Context, _ *chromedp.Target) (Result, error) {
		return chromedp.Call(ctx, command, params)
	})
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	for _, action := range actions {
		run(p, action)
	}
}

// eval runs JavaScript in the tab, after replacing each %s with an argument's JSON.
func eval[T any](p tab, script string, args ...any) T {
	p.t.Helper()
	literals := make([]any, len(args))
	for i, arg := range args {
		literals[i], _ = json.Marshal(arg)
	}
	return run(p, chromedp.Evaluate[T](fmt.Sprintf(script, literals...), chromedp.EvalAwaitPromise))
}

func (p tab) until(script string, args ...any) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, *patience)
	defer cancel()
	if retry.Poll(ctx, 50*time.Millisecond, func() (bool, error) { return eval[bool](p, script, args...), nil }) != nil {
		p.t.Fatalf("gave up waiting for %s with %q. The page reads:\n%s", script, args, eval[string](p, "document.body.innerText"))
	}
}

// The shows method waits until an element that matches selector displays all the texts.
func (p tab) shows(selector string, texts ...string) {
	p.t.Helper()
	p.until(`[...document.querySelectorAll(%s)].some((e) => e.checkVisibility() && (%s ?? []).every((text) => e.innerText.includes(text)))`, selector, texts)
}

// The lacks method fails the test if any element that matches selector contains the text.
func (p tab) lacks(selector, text string) {
	p.t.Helper()
	if all := eval[string](p, `[...document.querySelectorAll(%s)].map((e) => e.innerText).join("\n")`, selector); strings.Contains(all, text) {
		p.t.Errorf("%s has %q in:\n%s", selector, text, all)
	}
}

func (p tab) count(selector string) int {
	p.t.Helper()
	return eval[int](p, `document.querySelectorAll(%s).length`, selector)
}

func (p tab) focused(selector string) bool {
	p.t.Helper()
	return eval[bool](p, `document.activeElement.matches(%s)`, selector)
}

// press moves to an element with the Tab key and presses Enter. Because the tests use it instead of clicking, they also
// prove that the console works by keyboard.
func (p tab) press(selector string) {
	p.t.Helper()
	p.shows(selector)
	for tabs := 0; !p.focused(selector); tabs++ {
		if tabs == 200 {
			p.t.Fatalf("the Tab key does not reach %s", selector)
		}
		p.do(chromedp.KeyEvent(kb.Tab))
	}
	p.do(chromedp.KeyEvent(kb.Enter))
}

// pressText presses Enter on the first element that matches selector and contains the text.
func (p tab) pressText(selector, text string) {
	p.t.Helper()
	p.shows(selector, text)
	eval[bool](p, `[...document.querySelectorAll(%s)].find((e) => e.innerText.includes(%s)).focus(), true`, selector, text)
	p.do(chromedp.KeyEvent(kb.Enter))
}

// choose finds a <select> element, and picks the first option whose label contains the text.
func (p tab) choose(selector, text string) {
	p.t.Helper()
	p.until(`[...document.querySelector(%s).options].some((o) => o.text.includes(%s))`, selector, text)
	eval[bool](p, `((select, text) => {
		select.value = [...select.options].find((o) => o.text.includes(text)).value;
		return select.dispatchEvent(new Event("change", {bubbles: true}));
	})(document.querySelector(%s), %s)`, selector, text)
}

// The enter method focuses the page's search field with the "/" shortcut, and types keys in place of the field's text.
func (p tab) enter(keys string) {
	p.t.Helper()
	eval[bool](p, `document.activeElement.blur(), true`)
	// Send the key event directly. chromedp.KeyEvent would add a separate text event, which would type a slash into the field.
	call(p, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
	p.do(chromedp.KeyEvent(keys))
}

// lookUp clears the result of the previous look-up, and submits the text in the console's search field.
func (p tab) lookUp(text string) {
	p.t.Helper()
	p.open("")
	p.enter(text + kb.Enter)
}

// The open method navigates to a URL fragment of the console, and waits until the previous look-up's result is gone.
func (p tab) open(hash string) {
	p.t.Helper()
	eval[bool](p, `new Promise((resolve) => {
		addEventListener("hashchange", () => setTimeout(resolve, 0, true), {once: true});
		location.hash = %s + "&" + Math.random();
	})`, hash)
	p.until(`document.querySelector("#findings").childElementCount === 0`)
}

// The verdict method waits until a look-up shows the given verdict, such as "Live", together with all the texts.
func (p tab) verdict(word string, texts ...string) {
	p.t.Helper()
	p.until(`[...document.querySelectorAll("#findings .verdict")].some((e) =>
		e.querySelector(".word").innerText === %s && (%s ?? []).every((text) => e.innerText.includes(text)))`, word, texts)
}

// The polls method returns how many times the page has fetched /overview.
func (p tab) polls() int {
	p.t.Helper()
	return eval[int](p, `performance.getEntriesByType("resource").filter((r) => r.name.endsWith("/overview")).length`)
}

// The fits method checks that the page does not scroll sideways at phone or desktop width, and takes a screenshot at each.
func (p tab) fits(name string) {
	p.t.Helper()
	for _, width := range []int64{360, 1280} {
		p.do(chromedp.EmulateViewport(width, 900))
		if over := eval[int](p, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); over > 0 {
			p.t.Errorf("at %d pixels the page is %d too wide", width, over)
		}
		p.picture(chromedp.FullScreenshot(100), name, width)
	}
}

// The floats method checks that a dialog or a message lies wholly inside the window, at both phone and desktop width.
func (p tab) floats(selector, name string) {
	p.t.Helper()
	for _, width := range []int64{360, 1280} {
		p.do(chromedp.EmulateViewport(width, 640))
		p.until(`((e, box = e.getBoundingClientRect()) => box.left >= 0 && box.right <= innerWidth && box.top >= 0 && box.bottom <= innerHeight &&
			e.scrollWidth <= e.clientWidth)(document.querySelector(%s))`, selector)
		p.picture(chromedp.CaptureScreenshot(), name, width)
	}
	p.do(chromedp.EmulateViewport(1280, 900))
}

func (p tab) picture(take chromedp.Action[[]byte], name string, width int64) {
	p.t.Helper()
	if *screenshots != "" {
		testbed.Must(p.t, os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d.png", name, width)), run(p, take), 0o644))
	}
}
