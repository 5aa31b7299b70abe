import subprocess
import sys

import pytest

from numseek import NumseekError, Settings
from numseek.indexer.reading.conventions import decimal_mark

# Every language that release 1 accepted.
POINT = "en am ar bn cy fa fil ga gu he hi ja km kn ko ml mn mr ms mt my ne pa si so sw ta te th tl ur yo zh zu"
COMMA = """af az be bg bs ca cs da de el es et eu fi fo fr gl hr hu hy id is it ka kk ky lb lo lt lv mk nb nl nn no
pl pt ro ru sk sl sq sr sv tr uk uz vi"""


@pytest.mark.parametrize(("languages", "mark"), [(POINT, "."), (COMMA, ",")], ids=["point", "comma"])
def test_a_language_has_its_mark_in_any_country(languages, mark):
    for language in languages.split():
        for locale in (language, f"{language}-AQ"):
            assert decimal_mark(Settings(locale=locale).locale) == mark, locale


@pytest.mark.parametrize(("locale", "mark"), [("de-CH", "."), ("es-419", "."), ("en-ZA", ","), ("no-NO", ",")])
def test_a_country_may_differ_from_its_language(locale, mark):
    assert decimal_mark(locale) == mark


def test_an_unknown_language_is_refused():
    with pytest.raises(NumseekError, match="unknown locale 'xx-US'"):
        Settings(locale="xx_US")


def test_the_default_locale_does_not_import_babel():
    code = "import sys, numseek; numseek.extract('1.234 kg'); sys.exit('babel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
