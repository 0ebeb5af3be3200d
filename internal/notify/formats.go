package notify

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Formats names the shapes of a webhook's body. The first is the default.
var Formats = []string{"json", "slack", "discord", "feishu", "dingtalk"}

// Signed names the formats that can have a secret.
var Signed = []string{"feishu", "dingtalk"}

type object = map[string]any

// shape returns a request's body, and what is added to its query.
func shape(format string, e event, secret string, now time.Time) (body any, query url.Values) {
	switch m := messageOf(e); format {
	case "slack":
		return slack(m), nil
	case "discord":
		// Without wait, a message that is not saved gives no error.
		return discord(m), url.Values{"wait": {"true"}}
	case "feishu":
		return feishu(m, secret, now), nil
	case "dingtalk":
		return dingtalk(m, secret, now)
	}
	return e, nil
}

// slack uses plain_text blocks, which have no markup. Each takes 3000 characters, and the escapes count.
func slack(m message) object {
	section := func(text string) object {
		return object{"type": "section", "text": object{"type": "plain_text", "text": text, "emoji": false}}
	}
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	body := escape.Replace(m.body)
	if len(body) > 3000 {
		body = strings.NewReplacer("&", "＆", "<", "‹", ">", "›").Replace(m.body)
	}
	return object{
		"text": escape.Replace(m.title), "mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
		"blocks": []object{section(escape.Replace(m.title)), section(body), section(m.commands)},
	}
}

// discord puts all in a code block that nothing in it can close, and allows no mention and no preview.
func discord(m message) object {
	const suppressEmbeds = 1 << 2
	return object{
		"content":          "```text\n" + strings.ReplaceAll(m.String(), "`", "ˋ") + "\n```",
		"allowed_mentions": object{"parse": []string{}}, "flags": suppressEmbeds,
	}
}

// feishu has no escapes for the <at> tags and [links](…) that it finds in a text, so look-alikes stand in.
func feishu(m message, secret string, now time.Time) object {
	body := object{"msg_type": "text", "content": object{"text": strings.NewReplacer("<", "‹", "](", "] (").Replace(m.String())}}
	if secret != "" {
		stamp := strconv.FormatInt(now.Unix(), 10)
		body["timestamp"], body["sign"] = stamp, sign(stamp+"\n"+secret, "")
	}
	return body
}

// dingtalk mentions only those under "at".
func dingtalk(m message, secret string, now time.Time) (body object, query url.Values) {
	if secret != "" {
		stamp := strconv.FormatInt(now.UnixMilli(), 10)
		query = url.Values{"timestamp": {stamp}, "sign": {sign(secret, stamp+"\n"+secret)}}
	}
	return object{"msgtype": "text", "text": object{"content": m.String()}, "at": object{"isAtAll": false}}, query
}

func sign(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// refusal finds the error that Feishu and DingTalk send with status 200.
func refusal(format string, reply []byte) error {
	if format != "feishu" && format != "dingtalk" {
		return nil
	}
	var answer struct {
		Code, ErrCode int
		Msg, ErrMsg   string
	}
	if json.Unmarshal(reply, &answer) != nil {
		return errors.New("the answer is not a bot's. Check the URL and the format")
	}
	if code := answer.Code + answer.ErrCode; code != 0 {
		return fmt.Errorf("error %d: %s", code, answer.Msg+answer.ErrMsg)
	}
	return nil
}
