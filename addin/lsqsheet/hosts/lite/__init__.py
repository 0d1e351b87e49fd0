"""The worksheet functions in xlwings Lite, which runs Python inside Excel's browser engine, with numpy alone."""
