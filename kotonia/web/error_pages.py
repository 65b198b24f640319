"""What error pages and walls say. Lines come in lower case, with plain apostrophes."""

import re

from kotonia.text.sentences import sentences

_THING = (
    r"(?:page|article|post|story|entry|item|product|content|document|file|url|link|resource|event|listing"
    r"|video|user|profile|account|record|thread|topic|question|release|news|job|address)"
)
# e.g. this page is no longer available
_NOT_FOUND = re.compile(
    rf"not found|\b404\b|\bno such\b|\b410 gone|\b(?:unknown|invalid|missing) {_THING}"
    r"|(?:n't|not|unable to|failed to) (?:seem to |be )?(?:find|found|locate)"
    r"|(?:n't|\bnot|no longer) (?:seem to |appear to )?exists?\b"
    rf"|{_THING}\b.{{0,60}}(?:no longer (?:available|here)|(?:been|was) (?:removed|deleted|taken down)"
    r"|is (?:gone|missing)|gone missing|(?:n't|not) (?:available|here))"
    r"|(?:id|identifier)\b.{0,60}not recogni[sz]ed|nothing (?:was )?(?:found|here|matched)"
    r"|見つかりません|見つからな|みつかりません|見当たりません|見つけられません|見つけることができません"
    r"|存在しません|存在しない|(?:ページ|記事|商品|情報|ファイル)[はが](?:ありません|ございません)"
    r"|削除され(?:ました|た|てい)|(?:掲載|公開)(?:期間)?[がをは]?終了"
    r"|nicht gefunden|introuvable|non trouvée?|no encontrad[ao]|não encontrad[ao]|non trovat[ao]|не найден"
    r"|找不到|未找到|不存在|찾을 수 없"
)
# All that an error message holds besides the wording above.
_FILLER = re.compile(
    rf"\b(?:{_THING}s?|error|http|status|code|sorry|oops|whoops|uh|oh|hmm|we|we're|i|the|this|that|an?|it|is|was"
    r"|were|are|be|has|have|may|might|can|ca|could|does|do|did|but|or|you|your|you're|requested|looking|for"
    r"|asked|on|our|server|site|moved|any ?more|id|with|seems?|looks|like|s|t|seite|página|pagina)\b"
    r"|探|指定|該当|申し訳|エラー|ページ|記事|商品|情報|ファイル|コンテンツ|ユーザー|リリース|イベント|投稿"
    r"|可能性|移動|[ぁ-ゖ]|[\W\d_]"
)

# Too common to condemn a page, but it tells an error from a page that is made to order.
APOLOGY = re.compile(r"sorry|oops|\berror\b|nothing|\blost\b|\bno (?:results|match)|申し訳|エラー|ありません")
# e.g. that is not here
DENIAL = re.compile(r"^(?=.{0,100}$).*(?:\b(?:no|not|never|bad|invalid|unknown)\b|n't\b|ません|無効)")
# e.g. sign in to continue
LOGIN = re.compile(
    r"(?:sign|log)[ -]?in\b.{0,30}\bto (?:continue|view|read|see|access|your account)"
    r"|please (?:sign|log)[ -]?in\W*$|(?:login|sign[ -]?in|authentication|subscription) (?:is )?required"
    r"|(?:must|need to) (?:be )?(?:logged|signed|log|sign)[ -]?in(?! to (?:post|comment|reply|vote))"
    r"|subscribe to (?:continue|read)|(?:members|subscribers)[ -]only"
    r"|ログイン(?:が必要|してください|して下さい)|会員限定|会員登録が必要"
)
# e.g. log in to shop
LOGIN_TITLE = re.compile(
    r"(?:\w+ )?(?:sign|log)[ -]?(?:in|on)(?: to \w+| or \w+(?: up)?)?|(?:会員)?ログイン|サインイン"
)
# e.g. checking your browser
WALL = re.compile(
    r"just a moment\W*$|checking (?:your browser|if the site)|verify(?:ing)? (?:that )?you(?: are|'re)"
    r"|are you (?:a )?(?:human|robot)|not a robot|(?:complete|solve|enter) the (?:captcha|security check)"
    r"|enter the characters|attention required|access (?:is )?denied|unusual traffic|too many requests"
    r"|rate limit(?:ed| exceeded)|(?:request|you)\b.{0,12}\b(?:blocked|rejected|unsuccessful)"
    r"|pardon our interruption|press (?:&|and) hold|(?:under|down for|scheduled|undergoing) maintenance"
    r"|temporarily (?:unavailable|down)|service unavailable|be (?:right )?back (?:soon|shortly)"
    r"|try again (?:later|in a)|database (?:connection|error)|internal server error|before you continue"
    r"|(?:enable|accept) cookies to|(?:verify|confirm) your age|are you (?:over )?(?:18|21)"
    r"|not available in your (?:country|region)|wi-?fi (?:login|access|portal)|accept the terms"
    r"|メンテナンス中|アクセスが(?:集中|制限|拒否)|ロボットではありません|年齢(?:確認|認証)|18歳以上ですか"
    r"|しばらく(?:してから|時間を)"
)
# e.g. please enable javascript
NEEDS_SCRIPT = re.compile(
    r"(?:enable|requires?|needs?|turn on|without) javascript|javascript ?(?:is|must|required|を有効|が無効)"
    r"|^\W*(?:loading|redirecting|please wait)\b|読み?込み?中"
)
# /a/x12, [x12], "x12"
_ID = re.compile(r"[!-~]*[/\d][!-~]*|\[.*?\]|\".*?\"|「.*?」")


def says_not_found(line: str) -> bool:
    """A question ("Can't find it?") is an offer of help, which live pages carry too."""
    if len(line) >= 400 or "in your country" in line or "in your region" in line:
        return False
    said = sentences(line.upper())  # in lower case, no stop would end a sentence
    return any(_NOT_FOUND.search(each.lower()) for each in said if not each.endswith("?"))


def is_only_not_found(line: str) -> bool:
    """True of "Sorry, article [x12] not found", and not of "How to fix 404 Not Found"."""
    if not says_not_found(line):
        return False
    without_ids = _ID.sub(" ", _NOT_FOUND.sub(" ", line))
    return not _FILLER.sub("", without_ids)
