package model

import "testing"

func TestMask(t *testing.T) {
	const fake = "FAKEFAKEFAKEFAKEFAKEFAKEFAKEFAKE0000"
	for _, secret := range []string{
		"bob@corp.example", "bob%40corp.example", "AIzaSyA-" + fake, "ghp_" + fake, "sk-ant-api03-FAKE", "sk_live_FAKEFAKEFAKE",
		"AKIA" + fake[:16], "eyJ" + fake + "." + fake + ".x", "user:password@db.example",
	} {
		if got, want := Mask("key_ ("+secret+") and key_/"+secret), "key_ ("+Digest(secret)+") and key_/"+Digest(secret); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, plain := range []string{"task-1234", "claude-sonnet-4@20250514", "xai-grok", "high_and_mighty_long_label", "npm@10.2.4", "@cf/meta/llama"} {
		if got := Mask(plain); got != plain {
			t.Errorf("%q became %q", plain, got)
		}
	}
}
