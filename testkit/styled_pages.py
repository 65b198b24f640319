"""Random pages with one word under one to three styled elements: ways to hide text, and ways to seem to."""

_DARK = "url(data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==)"

# Each family is as likely as another. `|` parts its members.
_FAMILIES = [
    "display:none|display:block|display:inline|display:inline-block|display:flex|display:contents|display:table"
    "|display:grid|DISPLAY : NONE|display:nonee|display:none;display:block|display:none;display:bogus"
    r"|displ\61y:none|display:/**/none|mso-hide:all|content-visibility:hidden|float:left|float:right",
    "visibility:hidden|visibility:visible|visibility:collapse|visibility:inherit|visibility:initial|all:initial",
    "opacity:0|opacity:0.01|opacity:0.1|opacity:.5|opacity:1|opacity:0%|opacity:-1|opacity:calc(1 - 1)"
    "|filter:opacity(0)|filter:opacity(60%)|filter:invert(1)|filter:blur(1px)|filter:alpha(opacity=0)"
    "|mask-image:linear-gradient(transparent,transparent)|opacity:0;animation:fade 1ms forwards",
    "font-size:0|font-size:0px|font-size:1px|font-size:0.1px|font-size:14px|font-size:0.9em|font-size:0em"
    "|font-size:120%"
    "|font-size:0%|font-size:1rem|font-size:small|font-size:larger|font:0/0 a|font:15px/1.4 serif"
    "|font:0|font-size:calc(16px - 1rem)|font-size:max(0px,12px)|font-size:-3px|font-size:14"
    "|font-size:initial|font-size:0.01em|font-size:10pt|zoom:0.01|line-height:0|line-height:1px|line-height:2",
    "color:#fff|color:white|color:#fefefe|color:#000|color:#333|color:#ddd|color:rgb(255 255 255)|color:#036"
    "|color:transparent|color:rgba(0,0,0,0)|color:rgba(0,0,0,.01)|color:rgba(0,0,0,.6)|color:#0000|color:inherit"
    "|color:hsl(0,0%,100%)|color:oklch(1 0 0)|color:ffffff|color:initial|color:currentcolor"
    "|-webkit-text-fill-color:transparent|-webkit-text-fill-color:#c00|color:#fff;text-shadow:0 0 2px #000"
    "|color:transparent;-webkit-text-stroke:1px #000|color:color-mix(in srgb,#fff,white)",
    "background:#000|background:#fff|background-color:#036|background:black;color:black|background:none"
    "|background:#036;color:#fff|background-color:rgba(0,0,0,.5)|background:currentcolor|background:transparent"
    f"|background:{_DARK};color:#fff|background:#fff {_DARK} repeat;color:#fff|background:#010101"
    "|background:linear-gradient(#000,#036);color:#fff|background:linear-gradient(#fff,#fff);color:#fff"
    "|background:linear-gradient(red,blue);-webkit-background-clip:text;color:transparent"
    "|background:#eee;color:#eee|box-shadow:inset 0 0 0 99px #000;color:#fff",
    "height:0|max-height:0|width:0|overflow:hidden|height:0;overflow:hidden|max-height:0;overflow:hidden"
    "|width:0;overflow:hidden|max-width:0;overflow:hidden|max-height:0;overflow:auto|height:0;overflow-x:hidden"
    "|height:0;overflow-x:clip|height:0;min-height:30px;overflow:hidden|height:0;padding:20px;overflow:hidden"
    "|height:0;padding-top:30px;overflow:hidden|max-height:60px;overflow:hidden|height:0;contain:paint"
    "|width:1px;height:1px;overflow:hidden|width:300px|padding:10px|margin:0 auto;width:400px",
    "position:absolute|position:relative|position:absolute;left:-9999px|position:absolute;top:-9999px"
    "|position:fixed;top:-500px|position:relative;left:-9999px|position:relative;top:-3000px|left:-9999px"
    "|position:absolute;right:9999px|position:absolute;left:-100vw|position:absolute;left:20px;top:30px"
    "|position:relative;left:-3px|position:fixed;left:100%|position:absolute;left:9999px|margin-left:-9999px"
    "|margin-top:-9999px|margin-left:-5px|margin-left:40px|text-indent:-9999px|text-indent:2em|text-indent:0"
    "|text-indent:100%;white-space:nowrap;overflow:hidden|position:relative;z-index:-1|text-align:center",
    "position:absolute;clip:rect(0,0,0,0)|position:absolute;clip:rect(1px 1px 1px 1px)|clip:rect(0,0,0,0)"
    "|position:absolute;clip:rect(0,300px,60px,0)|clip-path:inset(50%)|clip-path:inset(100%)|clip-path:inset(0)"
    "|clip-path:circle(0)|clip-path:polygon(0 0,0 0,0 0)|clip-path:polygon(0 0,100% 0,100% 100%,0 100%)"
    "|transform:scale(0)|transform:scaleY(0)|transform:scale(.9)|transform:translateX(-9999px)|scale:0"
    "|transform:translate(5px,5px)|transform:rotateY(90deg)|transform:rotate(1deg)|transform:none"
    "|translate:0 -9999px|transform:matrix(0,0,0,0,0,0)",
]
_ELEMENTS = [
    *["<div@>#</div>"] * 6,
    *["<span@>#</span>"] * 3,
    *["<table><tr><td@>#</td></tr></table>"] * 2,
    *("<table@><tr><td>#</td></tr></table>", "<table><tr@><td>#</td></tr></table>", "<section@>#</section>"),
    *("<b@>#</b>", "<a href=x@>#</a>", "<font@>#</font>", "<center@>#</center>", "<ul><li@>#</li></ul>"),
]
_RARE_ELEMENTS = [
    *(
        "<div hidden@>#</div>",
        "<font color=white@>#</font>",
        "<font color=#000 size=1@>#</font>",
        "<h2@>#</h2>",
    ),
    *("<table bgcolor=black@><tr><td>#</td></tr></table>", "<table><tr><td bgcolor=fff@>#</td></tr></table>"),
    *("<details@><summary>more</summary>#</details>", "<details open@>#</details>", "<dialog@>#</dialog>"),
    *(
        "<template>#</template>",
        "<noscript@>#</noscript>",
        "<div aria-hidden=true@>#</div>",
        "<button@>#</button>",
    ),
    *("<!--[if !mso]><!--><div@>#</div><!--<![endif]-->", "<div@>#</div><!--[if mso]>old<![endif]-->"),
]
_RULES = [
    *(".N{D}", "#N{D}", "body .N{D}", "[id=N]{D}", ":is(.N,.other):not(.no){D}", "@layer base{.N{D}}"),
    *(
        "@media screen{.N{D}}",
        "@media (min-width:480px){.N{D}}",
        "@supports (display:grid){.N{D}}",
        "body{.N{D}}",
    ),
    *("@media (max-width:480px){.N{D}}", "@media print{.N{D}}", "@media (prefers-color-scheme:dark){.N{D}}"),
    *(".N:hover{D}", ".N,.a:bogus{D}", "@supports not (display:grid){.N{D}}"),
]
_BODIES = [
    *["<body>"] * 7,
    "<body bgcolor=#000 text=#fff>",
    "<body style=background:#eee>",
    "<body text=white>",
]
# Set apart, because an invisible word that is drawn over this one would change pixels by erasing it.
_CLOSING = "<p style=margin-top:80px>Regards</p>"


def page(rng, word):
    sheet = ["@keyframes fade{to{opacity:1}}"]
    html = word
    for level in range(rng.choice([1, 2, 2, 3])):
        element = rng.choice(_RARE_ELEMENTS if rng.random() < 0.15 else _ELEMENTS)
        html = element.replace("@", _attributes(rng, f"n{level}", sheet)).replace(">#<", f">{html}<")
    doctype = "<!doctype html>" if rng.random() < 0.75 else ""
    before, after = rng.choice(["", "<p>Dear Sam,</p>"]), rng.choice(["", _CLOSING])
    return f"{doctype}<style>{''.join(sheet)}</style>{rng.choice(_BODIES)}{before}{html}{after}"


def _attributes(rng, name, sheet):
    inline = []
    for count in range(rng.choice([0, 1, 1, 1, 2, 2, 3])):
        declarations = rng.choice(rng.choice(_FAMILIES).split("|"))
        if rng.random() < 0.1 and "url" not in declarations:
            head, _, value = declarations.rpartition(":")
            sheet.append(f":root{{--{name}-{count}:{value}}}")
            declarations = f"{head}:var(--{name}-{count})"
        if rng.random() < 0.1:
            declarations += " !important"
        if rng.random() < 0.6:
            inline.append(declarations)
        else:
            sheet.append(rng.choice(_RULES).replace("N", name).replace("{D}", f"{{{declarations}}}"))
    return f' id={name} class={name} style="{";".join(inline)}"'
