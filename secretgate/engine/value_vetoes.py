"""The looks that rule a value out, whatever its name and place. Each group names its veto."""

from __future__ import annotations

from secretgate.engine.encoded_runs import MEDIA
from secretgate.rules.entropy import is_scrambled
from secretgate.rules.pattern import quick
from secretgate.rules.words import WORDS, spells_placeholder

_LONGEST_TOKEN = 100  # a shorter value starts like an image only by chance
# A generated password can look like one of these by chance.
_SYNTAX = quick(
    r"""(?x)
    (?P<a_reference>
        (?:[\\`]?\$(?:[A-Z_][A-Z\d_]*|[a-z_]*\d?(?:[A-Z][a-z]+)*)(?:[-.:/\[$\\{;,].*)?  # $DB/x
          |\$[A-Z][A-Za-z]*+_[A-Za-z]\w*+(?<!\d{4})|%[A-Z]++[_-][A-Z_-]++  # $Hub_Pass, %DB-PASS
          |%[\w.():-]+%|@[\w.]+@|![A-Z_]+!|\#[A-Z_]+\#|__\w+__  # a name between marks
          |[:@*&!][a-z_.]+(?:[A-Z][a-z]+)*|\*[a-z]+[_-][a-z\d_-]+  # :symbol, *anchor
          |[<\[({].*[>\])}]|\(\(.*|<[a-z/?!].*|<[A-Z]++  # in brackets, or markup
        )$
        |\\?[$\#%]?[{(`](?:[{%\s]|[\w.:/-]*$)|<%  # a template that was cut
        |&(?:\#|lt;)|@[A-Za-z.]{4,}\(  # an entity, an annotation
        |.*?(?:[$\#]\{[A-Za-z_][^{}]+\}|\$\([A-Za-z_]{3,}[ )]|\$[A-Z]+_[A-Z]{2}  # a variable inside
          |\{\{[ .\w]{3}|<%=|\{%[ ]|%\(\w+\)[sdr]|\\\(\w|<[A-Za-z_ -]{3,}>  # a template inside
          |\{(?:[a-z_.\[\]]{3,}|[A-Z_]{3,}|[a-z]+[A-Z][a-z]\w+|[a-z]\w{2,}:\d+|\d?)\})  # {field}
        |(?:.*\W)?%(?:\[\d+\]|\d\$)?[-\d.]*[sdvqr](?:\W.*)?$  # printf
    )
    |(?P<a_pattern>
        \^.*[$*+\]]|\.?//[\w*]+\[  # an anchor, XPath
        |.*?(?:\[\^|(?:space|alnum|alpha|digit|blank):\]|\[[aA0]-[zZ9fF]  # a class
          |\\[dwsDWS][+*{]|\(\?[:=!i]|\.\*(?:\W|$))
    )
    """
)
# A leading [^...]*+ only skips ahead, which is much quicker than .*? is.
_NOT_SECRETS = quick(
    r"""(?x)
    (?P<a_reference>
        \\?\$[{(]|%\{|%[a-z][\w.]++(?:\(|%/)|\{\{|\$[Ee]nv:|\.Values\.|os\.environ\W
        |[\\`]?\$(?:[a-z_]++|(?:[A-Z][a-z]{2,})++|[a-z][a-z\d]\w*?_[a-z][a-z\d]++)$  # $db2_ca
        |\$[A-Za-z]\w*(?i:pass(?:wd|word)?|pwd?|secret|token)\d{0,2}(?:[/|\#@]g?)?$  # also in sed
        |(?:[$%]|[a-z]++\.)?(?:[A-Z\d]++_)+(?:PASSWORD|PWD|SECRET|TOKEN|KEY)  # a variable's name
          (?:_[A-Z]++\d?)*+[&%,]?$
        |[A-Z]{2,8}PASS(?:WD|WORD)?$
        |\$[a-z]{2,}+\([\w-]++\)$|:[a-z:]++`  # $var(name), a role of Sphinx
        |[a-z_]{3}\w*+(?:\.[a-z_]\w*+){2,}+:[A-Za-z_][a-z]\w*+$  # an entry point in Python
        |\$[a-z][a-z\d-]*+:[a-z._-]+$|\#/\w+/  # Argo's $name:entry, a JSON pointer
        |@Microsoft\.|@[A-Z][a-z]++(?:\.[A-Z][A-Za-z]++)++$|@@[A-Z]++:  # Key Vault, Razor
        |function\(|[a-z][\w.]{3,}+\([bfr]?["']|[a-z]++[ ][^|]++\|[ ][a-z]  # a call, a pipeline
        |[A-Za-z][a-z][\w.:]{2,}+\(\$[a-z_]\w*+\)[,;]?$  # a call with a variable
        |[\u00ab\u2039\u27e6\u27e8\u3008\u300a\u3010]  # a placeholder's brackets
        |(?:vault|env|exec|file|ref\+\w+|secret|SECRET|ssm|keyring|op|arn|urn|classpath|credential
          |workspace|npm|github):
    )
    |(?P<a_pattern>\.\*[/|\#@]\w{3}|%x[\da-fA-F]{2}(?:[-.][\da-fA-F]{2})*+$)  # in sed, in ABNF
    |(?P<a_placeholder>(?i:your[a-z]*(?:password|secret|key|token)[a-z]*+)$)
    |(?P<a_mask>
        [^*xX.\#\u2026\u2022]*+.*?(?:\*{3}|[xX]{5}|\.{3}|\#{4}|\u2026|\u2022)
        |(?:[^\W_]*+.*[\W_])?[xX]{3,}(?:[\W_].*)?$|\W*$|\*\*?[A-Za-z]++\*\*?$
    )
    |(?P<a_path_or_address>
        [a-z][a-z\d+.-]*://|unix:|jdbc:|\*+/
        |(?:[a-z][a-z\d._-]*|[\d.]{7,}|\[[\da-f:]+\]):\d{2,5}(?:/\S*)?$  # a host and its port
        |(?:[\d.]{7,15}:)?\d{2,5}:\d{2,5}(?:/tcp|/udp)?$  # a container's port
        |[a-z][a-z_.+-]{2,}+@(?:[a-z][a-z-]++\.)++[a-z]{2,6}$  # for mail
        |(?:~|\.\.?|@|[A-Za-z]:)[/\\](?!x[\da-f]{2})|[a-z]++/$
        |(?:/[a-z]{1,2})?/(?:[a-z_.-]{3,}\d*|v\d|Users|Library)(?:/|$)
        |(?:/(?:[A-Z][a-z]{2,}+)++){2}/
        |/[\w.-]++/(?:[\w./-]+\.[a-z]{2,5}|\d++(?:\.\d++){3})$
        |(?:[a-z\d-]+\.)+(?:com|org|net|io|dev)/|[a-z_-]{3,}/(?:[\w.-]+/)*[a-z_-]{4,}(?:/|$)
        |[\w/\\.@-]+\.(?:json|ya?ml|toml|txt|pem|key|crt|p12|pfx|jks|gpg|pub|env|conf|cfg|ini|xml
          |html?|php|py|js|ts|go|rb|sh|md|png|jpe?g|svg|gif|webp|css|pdf|csv|mp[34]|zip|jar|tar|t?gz
          |(?:com|org|net|io|local|internal)\.?)(?:$|\?[a-z_]++=)
        |\.ht[a-z]++$
    )
    |(?P<a_version_or_measure>
        [v^~<>=]*(?:\d:)?\d+(?:\.[\dx*]+){1,12}(?:[-+ /].*|,[<>!=].*)?$  # also a range
        |\$(?:Id|Revision|Header):[ ]  # as CVS and git fill it in
        |(?i:bug|issue|pr)\#\d++$
        |(?:\d++[.-])++v[\da-f_]++$  # of a Jenkins plugin
        |\d{4}-\d\d-\d\d(?![A-Za-z]{2})|(?:19|20)\d{6}T?\d{6}(?:\.\d+)?Z$  # a time
        |[\d.]+(?:ms|[smhd%]|px|r?em|[KMG]i)$
        |M[\d.]++[, ][\d.]++(?:[ ,A-Za-z-]{1,3}+[\d.]++){4}  # a path in SVG
        |0x[\da-fA-F]{1,8}[uUL]*$|\#(?:[\da-fA-F]{3}){1,2};?$  # a number, a colour
    )
    |(?P<a_setting_or_type>
        (?:PBKDF2|PBE|SHA\d++)(?:[Ww]ith|WITH)[A-Z]|PBES2-|Hmac(?:SHA|MD)  # algorithms
        |(?:AES|RSA)/[A-Z]{3}/|![ae]NULL:|(?:secp|prime)\d{3}[krv]1$
        |(?i:(?:aes|camellia|aria|des)(?:[-_]?(?:\d{3}|ede3?))?[-_]?(?:cbc|cfb\d?|ctr|ecb|gcm|ofb))$
        |(?i:utf-?\d++(?:[bl]e)?|latin-?1|iso-8859-\d++|us-ascii)$
        |ngModel$|(?:hover|focus|active|checked|disabled|before|after|not)[>{(+~:]  # Angular, CSS
        |(?i:(?:idx|uniq|fk|pk|uq|rel)_[\da-f]{1,27})$  # an index or a constraint
        |(?:[A-Z][a-z]++)*V\d(?:(?:alpha|beta)\d)?(?:[A-Z]++[a-z]++\d?){2,}+[A-Z]*$  # an API's type
        |ROLE_[A-Z]|[AL]?GPL[v-]\d  # Spring's authorities, a licence
        |(?:Ctrl|Cmd|Alt)\+[A-Z]|(?:true|false)[/,;|][a-z]|\w++:x:\d++:\d++:  # /etc/passwd
        |X(?:-[A-Z][A-Za-z]++){2,}+$  # a header's name
        |[A-Z]{2,}+(?:-[A-Z][A-Za-z]++\d?)*-(?:Password|Secret|Key|Token|Response)$  # RADIUS's
    )
    |(?P<a_hash_or_ciphertext>
        (?:[\w.-]++:)?(?:\{S?SHA\}|\((?:MD5|SHA\d*)\)  # perhaps after a user's name
          |\\?\$++(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*|shiro\d|[PHS])\\?\$)
        |\$[\w-]{1,16}\$[\w=,./$]+\$[\w./]{20}|\{[\w@-]{3,}\}  # any other scheme
        |(?i:(?:hmac-)?sha\d+e?|md5|pbkdf2\w*|scrypt|bcrypt\w*|argon2)[-:$=]|[\w.-]++@sha256:
        |grub\.pbkdf2|SCRAM-SHA|\*[\dA-F]{40}$|md5[\da-f]{32}$  # PostgreSQL and MySQL
        |e1NTSE|e1NIQ|e1NBU0x9|e0NSWVBU|e2NyeXB0  # {SSHA} and its like, in LDIF's base64
        |ENC[\[(]|EJ\[1:|<enc|MASK-|encrypted:|\$ANSIBLE_VAULT
        |\d\.[\w+/]{22}==\||AQICAH|Ag[A-Za-z\d+/]{290}  # Bitwarden, KMS, Sealed Secrets
    )
    |(?P<public_by_design>
        pk_(?:live|test)_|(?:pk-|pub[_-]|age1).{16}|phc_|sb_publishable_|pk\.eyJ
        |(?:sk-)?(?:ssh|ecdsa)-|\S++[ ](?:ssh|ecdsa)-\S++[ ]AAAA|AAAA[BCE]
        |-----|LS0tLS1CRUdJTiB(?:DRVJU|QVUJM)  # PEM, whose private keys have their own rule
        |MII.{3}CC|MII[BC]IjAN|MIGfMA0|MFkwEw|MFwwDQYJ|MCowBQ  # certificates and public keys
        |RW[Q-T][\w+/]{53}$|0sAwEAA  # minisign, IPsec
        |0x[\da-fA-F]{40}$|(?:node|disco|m)key:|[ACNOU][A-D][A-Z2-7]{54}$  # wallet, Tailscale, NATS
    )
    |(?P<a_translation>
        [^\\&]*+(?:.*?(?:\\\\?u(?!00[0-7])[\da-fA-F]{4}|&\#\d{3,5};)){2}
        |(?:[A-Za-z -]*+(?:\\++(?i:u(?!00[0-7])[\da-f]{4})|&\#\d{3,5};)){1,2}[A-Za-z -]*$
        |(?:[A-Za-z -]{2,}+\\++x[c-fC-F][\da-fA-F]){1,2}[a-z -]*$  # Latin-1
        |[A-Za-z ]*+&[A-Za-z](?:acute|grave|circ|tilde|uml|cedil|ring);?[A-Za-z ]*$  # in HTML
        |crwdns\d|=?\?(?i:utf-8|iso-[\d-]++)\?[BbQq]\?  # Crowdin's; in a mail's header
        |(?i:(?:\\++x|%)[c-e][\da-f](?:(?:\\++x|%)[89ab][\da-f]){1,2}(?:[ +]|%20)?){2,}+$  # UTF-8
    )
    |(?P<too_short>(?:\\++(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)){1,3}+\W*$)  # once unescaped
    |(?P<left_to_the_jwt_rule>
        eyJ[\w-]+\.eyJ[\w=-]+(?:\.[\w-]*)?$
        |eyJ(?:hbGci|0eXAi|raWQi)[\w-]{12,60}+(?:\.[<a-z_>-]{0,16}+\d?){0,2}$  # a header and words
    )
    """
)


def veto_of(value: str) -> str | None:
    syntax = None if value.isalnum() else _SYNTAX.match(value)
    if match := syntax if syntax and not is_scrambled(value) else _NOT_SECRETS.match(value):
        return match.lastgroup
    if spells_placeholder(value) and any(map(value.lower().__contains__, WORDS.never_real)):
        return "a_placeholder"
    if value.startswith(MEDIA) and len(value) > _LONGEST_TOKEN:
        return "an_image"
    return "a_published_example" if value[:7] in WORDS.published else None
