"""Small texts, and ways to pack them."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import lz4.frame
import zstandard

FRENCH = "Échec de la compilation : le fichier « thé » est déjà utilisé par un autre élève"
RUSSIAN = "Ошибка сборки: не удалось найти указанный файл, проверьте путь и повторите попытку"
JAPANESE = "ビルドに失敗しました。指定されたファイルが見つかりません。パスを確認してください。"
CHINESE = "编译失败：系统找不到指定的文件，请检查路径是否正确，然后重新运行这个命令。"
KOREAN = "빌드에 실패했습니다. 지정된 파일을 찾을 수 없습니다. 경로를 확인하고 다시 시도하십시오."
POLISH = "Błąd kompilacji: nie można odnaleźć określonego pliku, sprawdź ścieżkę i spróbuj później"
GREEK = "Σφάλμα μεταγλώττισης: δεν ήταν δυνατή η εύρεση του αρχείου, ελέγξτε τη διαδρομή"

BUILD = """\
Start: rpmbuild tea-1.0-1.fc99.src.rpm
Executing(%build): /bin/sh -e /var/tmp/rpm-tmp.a1
+ cd tea-1.0
+ cmake -B build
-- Looking for kettle.h
-- Looking for kettle.h - found
[ 50%] Building C object CMakeFiles/tea.dir/brew.c.o
brew.c:3:7: error: unknown type name 'cup'
make[1]: *** [Makefile:9: all] Error 2
error: Bad exit status from /var/tmp/rpm-tmp.a1 (%build)
Finish: rpmbuild tea-1.0-1.fc99.src.rpm"""
FLATTENED = BUILD.replace("\n", " ").encode()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def write_files(folder, files):
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


STREAMS = {
    "gzip": lambda data: gzip.compress(data, 1),
    "bzip2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "LZ4": lambda data: lz4.frame.compress(data, content_checksum=True),
    "zstd": lambda data: zstandard.ZstdCompressor(write_checksum=True).compress(data),
}
PACKERS = {**STREAMS, "zip": lambda data: zipped({"build.log": data})}
