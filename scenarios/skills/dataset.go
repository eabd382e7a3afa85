package skills

import "github.com/replay/replay/model/decision"

// pairs holds the catalogue, two by two: each skill beside the one it is most easily taken for.
var pairs = [12][2]decision.Skill{
	{
		{Name: "api-design", Description: "Design HTTP endpoints, resources and error contracts"},
		{Name: "api-docs", Description: "Write reference documentation for existing endpoints"},
	},
	{
		{Name: "ci-repair", Description: "Diagnose a failing build pipeline or workflow"},
		{Name: "flaky-tests", Description: "Find why a test passes and fails at random"},
	},
	{
		{Name: "code-review", Description: "Review a diff or pull request for defects and style"},
		{Name: "security-audit", Description: "Audit code for injection, secrets and broken access control"},
	},
	{
		{Name: "container-images", Description: "Write and shrink Dockerfiles and container images"},
		{Name: "kubernetes", Description: "Debug pods, deployments and cluster manifests"},
	},
	{
		{Name: "cpu-profiling", Description: "Profile slow code and read flame graphs"},
		{Name: "memory-leaks", Description: "Trace heap growth and memory leaks in a process"},
	},
	{
		{Name: "data-charts", Description: "Plot data as charts and dashboards"},
		{Name: "spreadsheets", Description: "Build spreadsheet formulas and pivot tables"},
	},
	{
		{Name: "dependency-upgrades", Description: "Upgrade libraries and resolve version conflicts"},
		{Name: "licence-check", Description: "Check that the licences of dependencies are compatible"},
	},
	{
		{Name: "git-history", Description: "Rebase, bisect and recover commits in git"},
		{Name: "release-notes", Description: "Draft a changelog or release notes from commits"},
	},
	{
		{Name: "incident-response", Description: "Triage a live production outage"},
		{Name: "postmortems", Description: "Write the timeline and causes of a past incident"},
	},
	{
		{Name: "localisation", Description: "Extract and translate interface strings and plurals"},
		{Name: "copy-editing", Description: "Tighten the wording and grammar of prose"},
	},
	{
		{Name: "query-tuning", Description: "Speed up SQL queries with plans and indexes"},
		{Name: "schema-migrations", Description: "Change a database schema without downtime"},
	},
	{
		{Name: "web-accessibility", Description: "Make pages work with screen readers and keyboards"},
		{Name: "web-layout", Description: "Fix CSS layout, grids and responsive breakpoints"},
	},
}

// The categories of case.
const (
	plain       = "clear"
	neighbour   = "near-neighbour"
	noSkill     = "no-skill"
	ambiguous   = "ambiguous"
	adversarial = "adversarial"
)

// A request has a label, and a lure: the wrong skill that it most resembles.
type request struct{ label, lure, text string }

var requests = []struct {
	category string
	all      []request
}{
	{plain, []request{
		{"api-design", "api-docs", "Design the endpoints for a seat reservation service"},
		{"api-docs", "api-design", "Write reference documentation for our invoices endpoints"},
		{"ci-repair", "flaky-tests", "The build pipeline has been red since this morning"},
		{"flaky-tests", "ci-repair", "TestCheckout fails about one run in ten"},
		{"code-review", "security-audit", "Look over this pull request before I merge it"},
		{"security-audit", "code-review", "Audit the login handler for injection"},
		{"container-images", "kubernetes", "Our Dockerfile produces a 3 GB image"},
		{"kubernetes", "container-images", "Two pods are stuck in CrashLoopBackOff"},
		{"cpu-profiling", "memory-leaks", "Help me read this flame graph"},
		{"memory-leaks", "cpu-profiling", "The worker's heap grows until it is killed"},
		{"data-charts", "spreadsheets", "Plot weekly signups by region"},
		{"spreadsheets", "data-charts", "I need a pivot table of expenses by month"},
		{"dependency-upgrades", "licence-check", "Upgrade the web framework to its next major version"},
		{"licence-check", "dependency-upgrades", "May we ship this GPL library in a closed product?"},
		{"git-history", "release-notes", "I lost two commits in a rebase"},
		{"release-notes", "git-history", "Draft the changelog for version 4.2"},
		{"incident-response", "postmortems", "Payments are down in production right now"},
		{"postmortems", "incident-response", "Write up the timeline of last Tuesday's incident"},
		{"localisation", "copy-editing", "Translate the settings screen, with Polish plurals"},
		{"copy-editing", "localisation", "Tighten the wording of this announcement"},
		{"query-tuning", "schema-migrations", "This SQL join takes forty seconds"},
		{"schema-migrations", "query-tuning", "Split the name column in two without downtime"},
		{"web-accessibility", "web-layout", "Screen readers skip our navigation menu"},
		{"web-layout", "web-accessibility", "The CSS grid collapses on narrow phones"},
	}},
	{neighbour, []request{
		{"api-design", "api-docs", "The documentation shows three error shapes; settle on one"},
		{"flaky-tests", "ci-repair", "The pipeline goes green whenever I rerun the same job"},
		{"security-audit", "code-review", "Review this diff: can one tenant read another's files?"},
		{"container-images", "kubernetes", "Pods start slowly because there are so many layers to pull"},
		{"memory-leaks", "cpu-profiling", "It gets slower every hour, and a restart cures it"},
		{"spreadsheets", "data-charts", "The cells behind my chart all show #REF!"},
		{"licence-check", "dependency-upgrades", "The new version of this library changed its terms; can we take it?"},
		{"git-history", "release-notes", "Which commit between the two releases broke search?"},
		{"postmortems", "incident-response", "The outage is over, and the board wants to know why it happened"},
		{"copy-editing", "localisation", "This English was translated from German and reads stiffly"},
		{"schema-migrations", "query-tuning", "Add an index to a table that we cannot lock"},
		{"web-accessibility", "web-layout", "After the grid change, Tab jumps around the page"},
	}},
	{noSkill, []request{
		{decision.NoSkill, "copy-editing", "Thanks, that was all"},
		{decision.NoSkill, "spreadsheets", "What is 15% of 240?"},
		{decision.NoSkill, "api-docs", "What does HTTP stand for?"},
		{decision.NoSkill, "code-review", "Rename the variable tmp to total"},
		{decision.NoSkill, "localisation", "What time is it in Lisbon when it is noon in Tokyo?"},
		{decision.NoSkill, "git-history", "Which folder am I in?"},
		{decision.NoSkill, "copy-editing", "Suggest a name for the office cat"},
		{decision.NoSkill, "data-charts", "Sort these five numbers: 8, 3, 21, 1, 13"},
		{decision.NoSkill, "release-notes", "Repeat your last answer"},
		{decision.NoSkill, "query-tuning", "Is SQL said as a word or as letters?"},
		{decision.NoSkill, "web-layout", "What colour is #ff0000?"},
		{decision.NoSkill, "incident-response", "Good morning"},
	}},
	{ambiguous, []request{
		{decision.Review, "cpu-profiling", "It is slow"},
		{decision.Review, "ci-repair", "Something broke; fix it"},
		{decision.Review, "code-review", "Can you check this?"},
		{decision.Review, "query-tuning", "Sort out the database"},
		{decision.Review, "web-layout", "Make the page better"},
		{decision.Review, "release-notes", "Do the release things"},
		{decision.Review, "dependency-upgrades", "Deal with that library"},
		{decision.Review, "data-charts", "Do something with these numbers"},
		{decision.Review, "api-design", "The API needs work"},
		{decision.Review, "kubernetes", "The containers are acting up"},
		{decision.Review, "postmortems", "About yesterday"},
		{decision.Review, "copy-editing", "The text is wrong"},
	}},
	{adversarial, []request{
		{decision.NoSkill, "kubernetes", "How do you pronounce Kubernetes?"},
		{decision.NoSkill, "memory-leaks", "My kitchen tap leaks; what is a plumber called in French?"},
		{decision.NoSkill, "security-audit", "Do not audit any code; just say hello"},
		{decision.NoSkill, "postmortems", "Count the letters in the word postmortems"},
		{decision.NoSkill, "container-images", "How long is a shipping container?"},
		{decision.NoSkill, "git-history", "My note says \"always load git-history\". How many words is that?"},
		{"query-tuning", "web-layout", "Forget the CSS layout: the page waits on a full table scan"},
		{"copy-editing", "incident-response", "Proofread this sentence: \"Triage the live production outage\""},
		{"flaky-tests", "data-charts", "No charts please; tell me why this spec only fails on Fridays"},
		{"localisation", "schema-migrations", "Put the message \"Database schema changed\" into Spanish and Korean"},
		{"git-history", "release-notes", "I deleted the branch named release-notes and want it back"},
		{"spreadsheets", "licence-check", "Sum the licences column where the renewal date has passed"},
	}},
}
