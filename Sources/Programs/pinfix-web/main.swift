import PinfixOptions
import PinfixSettings

Program(only: .livePage, settings: Settings.options).main()
