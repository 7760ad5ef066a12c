import pytest

from floorwatch.labels import Clip, Fall, read_labels
from floorwatch_common.errors import UserError

HEADER = "file,label,start_s,end_s\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
        return read_labels(tmp_path / "labels.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "hall/é.mp4,fall,61.5,63\nb.mp4,nofall,,\n",
        "\ufefffile;label;start_s;end_s\r\nhall\\é.mp4;fall;61,5;63\r\n;;;\r\nb.mp4;nofall;;\r\n",
        'Ward 3\n\n"File", Label ,Start (s),End (s)\n./hall/é.mp4, FALL,"61,5",63 s\nb.mp4,No fall',
        "label\tfile\tend\tstart\tnote\nFall\thall/é.mp4\t0:01:03\t1:01.5\t\nno_fall\tb.mp4\t\t\thm",
    ],
)
def test_labels_read_the_same_however_they_were_saved(read, text):
    assert read(text) == [Clip("hall/é.mp4", "fall", (Fall(61.5, 63),)), Clip("b.mp4", "nofall")]


def test_a_clip_may_hold_several_falls_and_a_repeated_row_adds_none(read):
    [clip] = read(HEADER + "a.mp4,fall,20,22\na.mp4,fall,1,2\na.mp4,fall,1,2\n")
    assert clip.falls == (Fall(1, 2), Fall(20, 22))


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("a.mp4,fell,1,2", "line 2: the label 'fell' is not one of fall, nofall, liedown"),
        ("\na.mp4,fall,,", "line 3: a fall needs start_s"),
        ("a.mp4,fall,5,2", "line 2: the fall ends"),
        ("a.mp4,fall,nan,2", "line 2: 'nan' is not a time"),
        ("a.mp4,fall,1,5,2,5", "line 2: more values than columns"),
        (",nofall", "line 2: no file"),
        ("a.mp4,fall,1,2\na.mp4,nofall", "line 3: a.mp4 is labelled both fall and nofall"),
        ("", "no clips"),
    ],
)
def test_a_wrong_row_is_named(read, rows, problem):
    with pytest.raises(UserError, match=problem):
        read(HEADER + rows)


def test_a_file_that_cannot_be_read_says_why(read, tmp_path):
    with pytest.raises(UserError, match="No such file"):
        read_labels(tmp_path / "labels.csv")
    with pytest.raises(UserError, match="no header"):
        read("a.mp4,fall,1,2")
    with pytest.raises(UserError, match="save it as CSV UTF-8"):
        read(HEADER + "a.mp4,nofall", "utf-16")


def test_the_corpus_reads_whole(corpus):
    clips = read_labels(corpus / "falls" / "labels.csv")
    assert (len(clips), sum(len(clip.falls) for clip in clips)) == (237, 142)
