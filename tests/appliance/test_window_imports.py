"""Workers import the plots and the pages while the window's thread goes on using Qt."""

import subprocess
import sys

RACE = """
import os, sys, threading
from PySide6 import QtWidgets
from herbscan.appliance.qt.work.smoothness import finish_loading_qt

application = QtWidgets.QApplication([])
finish_loading_qt()
sys.setswitchinterval(1e-6)
for name in "QDial QLCDNumber QMdiArea QCalendarWidget QFontComboBox QWizard QDockWidget QDateTimeEdit".split():
    worker = threading.Thread(target=getattr, args=(QtWidgets, name))
    worker.start()
    getattr(QtWidgets, name)().metaObject()
    worker.join()
os._exit(0)
"""


def test_two_threads_can_reach_for_the_same_qt_class():
    done = subprocess.run([sys.executable, "-c", RACE], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
