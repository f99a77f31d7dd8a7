package console

import (
	"flag"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

var picture = flag.Bool("picture", false, "take docs/console.png anew")

func TestTheManualsPicture(t *testing.T) {
	if !*picture {
		t.Skip("it runs with -picture")
	}
	s := e2e.NewShop(t, testbed.Sample())
	s.Env = "fernwick"
	s.Set("TIDELTA_ENV", s.Env)
	process := s.Start()
	s.Wait()
	s.Change(setPrice(401, 4012, "29.9"))
	s.Change("UPDATE catentdesc SET shortdescription = 'Boils enough for five' WHERE catentry_id = 400 AND language_id = -1" + e2e.EntryRow(400, "U"))
	p := openTab(startBrowser(t), t, "http://"+process.Address+"/")
	p.do(chromedp.EmulateViewport(1280, 800))
	p.lookUp("camp kettle")
	p.verdict("Partly live")
	p.shows("#findings .change", "KETTLE")
	image := run(p, chromedp.CaptureScreenshot())
	testbed.Must(t, os.WriteFile(testbed.Path("docs", "console.png"), image, 0o644))
}
