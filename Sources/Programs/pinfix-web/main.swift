import PinfixOptions
import PinfixSettings

Program(only: .web, settings: Settings.options).main()
