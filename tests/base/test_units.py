import subprocess


def test_c_units(build):
    done = subprocess.run([build.folder / "unit-tests"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "[       OK ]" in done.stdout
